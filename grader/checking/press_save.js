// Presses the page's own "save" keys for the notebook that shows this token.
// Where this does not run, or does nothing, the cell asks the student to press them.
(token, seconds) => {
  const deadline = Date.now() + 1000 * seconds;
  const output = element; // Jupyter sets this to where the script is shown

  // The keys save whichever document has the focus, and one behind another tab cannot take it.
  const takeFocus = () => {
    const box = document.querySelector(`[data-token="${token}"]`);
    const documents = document.querySelectorAll(".jp-Document");
    if (documents.length === 0) return Boolean(box); // the classic notebook has a page to itself
    // JupyterLab may take a cell out of the page while it is scrolled out of sight.
    const panel = box?.closest(".jp-Document") ?? (documents.length === 1 ? documents[0] : null);
    if (panel && !panel.contains(document.activeElement)) {
      panel.querySelector(".jp-Notebook")?.focus({ preventScroll: true });
    }
    return panel?.contains(document.activeElement);
  };

  const press = () => {
    // The script's own output stays until the token has taken its place.
    if (!output.isConnected && takeFocus()) {
      const onMac = /Mac/.test(navigator.platform);
      const keys = { key: "s", code: "KeyS", keyCode: 83, ctrlKey: !onMac, metaKey: onMac };
      document.body.dispatchEvent(new KeyboardEvent("keydown", { ...keys, bubbles: true }));
    } else if (Date.now() < deadline) {
      setTimeout(press, 250);
    }
  };
  setTimeout(press, 250);
}
