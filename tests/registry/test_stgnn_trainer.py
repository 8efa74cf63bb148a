from cases.terminals.sample import sample_terminal
from graphs.terminals.models import Terminal
from ml.port.layouts.layout import Kind
from ml.port.layouts.reading import read_layout
from ml.registry.stgnn import StgnnTrainer
from ml.registry.trainer import Scope


def test_a_terminal_is_tuned_with_the_yard_that_its_forecasts_assume(company):
    whole = read_layout(sample_terminal(), "sample.geojson")
    surveyed = whole.changed(facilities=[each for each in whole.facilities if each.kind != Kind.CONTAINER])
    terminal = Terminal.objects.create(
        organisation=company, layout=surveyed.model_dump(mode="json"), counts={}, gaps=[]
    )
    layout = StgnnTrainer().context(Scope(company.pk, terminal.pk))["layout"]
    assert {each["assumed"] for each in layout["facilities"] if each["kind"] == Kind.CONTAINER} == {True}
