import json
import shutil

from benchmarks import BenchmarkError
from benchmarks.contenders.base import Batch, Contender, Marks, scores_of
from benchmarks.contenders.ours import staff_command
from benchmarks.processes import Command
from grader.errors import GraderFault
from grader.gradescope.rehearsal import lay_out, run_scripts


class Autograder(Contender):
    """The Gradescope zip's own `run_autograder`, after its `setup.sh`, on one submission."""

    name = "run_autograder"

    def set_up(self) -> None:
        self.home.mkdir()
        archive = self.home.with_suffix(".zip")
        staff_command(self.assignment, "package", "--out", archive).run()
        lay_out(archive, self.assignment.reference, None, self.home)
        try:
            run_scripts(self.home)
        except GraderFault as fault:
            raise BenchmarkError(str(fault)) from None

    def commands(self, batch: Batch) -> list[Command]:
        (only,) = batch.submissions
        shutil.copy(batch.file(only), self.home / "submission" / self.assignment.template.name)
        shutil.rmtree(self.home / "results")
        return [Command(["./run_autograder"], self.home, {"AUTOGRADER_ROOT": str(self.home)})]

    def marks(self, batch: Batch) -> Marks:
        result = json.loads((self.home / "results" / "results.json").read_text())
        return {batch.submissions[0].student: scores_of(result)}
