from typing import Any, cast

from django.db.models import QuerySet
from django_filters import rest_framework as filters
from drf_spectacular.utils import extend_schema
from rest_framework import mixins, serializers
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.routers import SimpleRouter

from cases.forecasts.models import Engine, Forecast
from cases.forecasts.services import forecast_answer, forecast_create
from cases.forecasts.snapshots import snapshot_propose
from cases.incidents.models import Incident
from cases.review.api import ProposalSerializer
from graphs.proposals.models import Proposal
from graphs.terminals.models import Terminal
from ml.port.scenario import parse_scenario
from portal.accounts.scope import OwnedQuerySet
from portal.web.api import IdFilter, OwnedViewSet
from portal.web.wording import say


class VisibleRecord(serializers.PrimaryKeyRelatedField[Any]):
    """The id of a record that the caller may see."""

    def __init__(self, **options: Any) -> None:
        super().__init__(pk_field=serializers.IntegerField(min_value=1, max_value=10**18), **options)

    def get_queryset(self) -> QuerySet[Any]:
        owned = cast(OwnedQuerySet[Any], super().get_queryset())
        return owned.for_user(self.context["request"].user)


class ForecastQuestionSerializer(serializers.Serializer[Any]):
    terminal = VisibleRecord(queryset=Terminal.objects.all())
    scenario = serializers.JSONField(help_text="As for the forecast command, without its layout")
    engine = serializers.ChoiceField(Engine.choices, default=Engine.STGNN)
    model_version = serializers.CharField(max_length=64, default="", help_text="By default, the active one")
    incident = VisibleRecord(queryset=Incident.objects.all(), allow_null=True, default=None)


class ForecastSerializer(serializers.ModelSerializer[Forecast]):
    status = serializers.CharField(source="job.status", help_text="queued, running, done or failed")
    error = serializers.SerializerMethodField()

    class Meta:
        model = Forecast
        fields = [
            *("id", "terminal", "terminal_name", "incident", "scenario", "engine", "model_version"),
            *("status", "error", "peak_loss", "created_at"),
        ]

    def get_error(self, forecast: Forecast) -> str | None:
        return say(forecast.job and forecast.job.error) or None


class ForecastResultSerializer(ForecastSerializer):
    result = serializers.SerializerMethodField()

    class Meta(ForecastSerializer.Meta):
        fields = [*ForecastSerializer.Meta.fields, "result"]

    def get_result(self, forecast: Forecast) -> dict[str, Any] | None:
        """What the forecast command prints; null until the status is done."""
        return forecast_answer(forecast)


class SnapshotSerializer(serializers.Serializer[Any]):
    snapshot = serializers.JSONField(help_text="One hour's state of the terminal")
    evidence = serializers.CharField(max_length=5000, help_text="How it is known, for the regulator")


class ForecastFilter(filters.FilterSet):
    terminal = IdFilter(field_name="terminal_id")
    incident = IdFilter(field_name="incident_id")


class ForecastViewSet(mixins.ListModelMixin, mixins.RetrieveModelMixin, OwnedViewSet):
    queryset = Forecast.objects.select_related("job")
    filterset_class = ForecastFilter

    def get_queryset(self) -> QuerySet[Any]:
        records = super().get_queryset()
        return records.defer("layout", "result") if self.action == "list" else records

    def get_serializer_class(self) -> type[ForecastSerializer]:
        return ForecastSerializer if self.action == "list" else ForecastResultSerializer

    @extend_schema(request=ForecastQuestionSerializer, responses={201: ForecastSerializer})
    def create(self, request: Request) -> Response:
        """Queue a forecast. Its result is at /api/forecasts/{id}/ once its status is done."""
        question = ForecastQuestionSerializer(data=request.data, context={"request": request})
        question.is_valid(raise_exception=True)
        given = dict(question.validated_data)
        given |= {"on": given.pop("terminal"), "scenario": parse_scenario(given["scenario"])}
        forecast = forecast_create(organisation=self.actor.organisation, actor=self.actor, **given)
        return Response(ForecastSerializer(forecast).data, status=201)

    @extend_schema(request=SnapshotSerializer, responses={201: ProposalSerializer})
    @action(["post"], detail=True)
    def snapshots(self, request: Request, pk: str) -> Response:
        """Send what was really seen in one hour of this event to review."""
        forecast, given = self.get_object(), SnapshotSerializer(data=request.data)
        given.is_valid(raise_exception=True)
        proposal = snapshot_propose(actor=self.actor, forecast=forecast, **given.validated_data)
        return Response(ProposalSerializer(Proposal.objects.with_passage().get(pk=proposal.pk)).data, status=201)


router = SimpleRouter()
router.register("forecasts", ForecastViewSet)
urlpatterns = router.urls
