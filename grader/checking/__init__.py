"""The student's side: runs the public checks on their own machine, and zips their notebook.

    in a terminal     check.py, on the folder and the work that handout_folder.py finds
    under pytest      pytest_plugin.py, which starts under_pytest.py
    in a notebook     in_notebook.py for the check cells, notebook_cells.py for the others
    the last cell     export.py, with saving.py, own_files.py and cell_output.py

Students' notebooks name `in_notebook` and `notebook_cells`, so those two keep their names.
"""
