from django.core.management import CommandError

from ml.registry.models import TrainingRun
from portal.commands import BreakwaterCommand
from portal.web.wording import say


class RunCommand(BreakwaterCommand):
    """A command that carries out a run and prints how its version did."""

    takes_organisation = True

    def print_outcome(self, started: TrainingRun, as_json: bool) -> None:
        run = TrainingRun.objects.get(pk=started.pk)
        version = run.version
        if version is None or run.job.error:
            raise CommandError(say(run.job.error) or run.job.get_status_display())
        outcome = {"version": version.name, "metrics": version.metrics, "promoted": version.is_active}
        outcome |= {"rival": version.rival, "rival_metrics": version.rival_metrics, "seed": version.card["seed"]}
        outcome |= {"verdict": version.comparison["verdict"]}
        if as_json:
            self.print_json(outcome | {"measures": version.comparison["measures"]})
        else:
            self.stdout.write("\n".join(f"{name}: {value}" for name, value in outcome.items()))
