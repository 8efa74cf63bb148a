"""One suite for both stores, and then what only Neo4j does."""

import socket
import time

import pytest
from django.core.management import call_command

from cases.graph.building import graph_update
from cases.graph.services import entity_merge
from cases.graph.tasks import graphs_tend
from cases.review.services import proposal_withdraw
from graphs.knowledge import syncing
from graphs.knowledge.models import Entity, Fact, Graph, Unsent
from graphs.knowledge.neo import Neo4jStore
from graphs.knowledge.store import Filter
from portal.accounts.models import User
from portal.jobs.models import Job

SHENZHEN, NANSHAN, ZHUHAI = "440300", "440305", "440400"


def test_a_neighbourhood_reaches_two_hops_and_can_be_filtered(store, file, settle, entity, around):
    file("台风 causes 风暴潮", "风暴潮 causes 海水倒灌", "海水倒灌 causes 停电", "台风 has_loss 3人受伤")
    file("台风 causes 暴雨", approve=False)
    settle()
    near = ["台风 causes 风暴潮", "台风 has_loss 3人受伤"]
    assert around(entity("台风")) == (store, [*near, "风暴潮 causes 海水倒灌"])
    assert around(entity("台风"), hops=1) == (store, near)
    assert around(entity("台风"), concept="loss") == around(entity("台风"), relation="has_loss") == (store, near[1:])


def test_a_hub_is_paged_with_its_best_supported_facts_first(store, file, settle, entity, around):
    file(*(f"大风 causes 停用{number}" for number in range(6)))
    settle()
    file("大风 causes 停用4", "台风 causes 大风")
    settle()
    pages = [around(entity("大风"), hops=1, limit=3, skip=skip) for skip in (0, 3, 6)]
    assert {name for name, _ in pages} == {store}
    expected = [*(f"大风 causes 停用{number}" for number in (4, 0, 1, 2, 3, 5)), "台风 causes 大风"]
    assert [edge for _, edges in pages for edge in edges] == expected
    assert len(around(entity("台风"))[1]) == 1 + 5


def test_a_path_holds_only_the_duties_of_its_own_plan(store, file, settle, api_as, regulator):
    file("市水务局 has_duty 加固海堤", "市气象局 has_duty 发布预警", region=SHENZHEN, hazards=["storm_surge"])
    file("市水务局 has_duty 抢修水管", region=SHENZHEN, hazards=["earthquake"])
    file("区政府 has_duty 统筹救灾", region=NANSHAN, hazards=["overall"])
    file("市水务局 has_duty 关闭水闸", region=ZHUHAI, hazards=["storm_surge"])
    file("市海洋局 has_duty 监测潮位", region=SHENZHEN, hazards=["storm_surge"], status="pending")
    settle()
    path = api_as(regulator).get("/api/graph/path/", {"event": "海堤决口", "place": "深圳市南山区"}).json()
    assert path["store"] == store
    assert [(plan["name"], plan["hazard"]) for plan in path["plans"]] == [
        ("深圳市预案", "storm_surge"),
        ("南山区预案", "overall"),
    ]
    duties = {body["name"]: [duty["content"] for duty in body["duties"]] for body in path["bodies"]}
    assert duties == {"市水务局": ["加固海堤"], "市气象局": ["发布预警"]}


def test_withdrawals_and_merges_reach_the_store(store, file, settle, entity, around, regulator):
    first, second, _ = file("台风 causes 停电", "台风 causes 内涝", "内涝 causes 断电")
    file("台风 causes 停电")
    settle()
    for proposal in (first, second):
        proposal_withdraw(actor=regulator, proposal=proposal, reason="wrong")
    entity_merge(actor=regulator, entity=entity("断电"), into=entity("停电"))
    settle()
    assert around(entity("台风")) == (store, ["台风 causes 停电", "内涝 causes 停电"])


def test_organisations_are_kept_apart(store, file, settle, entity, around, outsider):
    judge = User.objects.create(username="judge", organisation=outsider.organisation, is_regulator=True)
    file("台风 causes 停电")
    file("台风 causes 机密", by=outsider, judge=judge)
    settle()
    settle(outsider.organisation)
    assert around(entity("台风")) == (store, ["台风 causes 停电"])
    ours = entity("台风").pk
    assert syncing.ask(outsider.organisation_id, lambda it: (it.name, it.hops([ours], Filter(), 5))) == (store, [])


def test_names_stay_text(store, file, settle, entity, around):
    name = "x'})`//$graph\\\"<b>𠮷"
    file(f"台风 causes {name}")
    settle()
    assert around(entity("台风")) == (store, [f"台风 causes {name}"])


def held(organisation):
    copy = Neo4jStore(Graph.of(organisation.pk).key.hex)
    nodes = copy.run("MATCH (n:Entity {graph: $graph}) RETURN n.id, n.name, n.degree ORDER BY n.id")
    edges = copy.run("MATCH (:Entity {graph: $graph})-[r]->() RETURN r.id, r.sources ORDER BY r.id")
    return [tuple(row) for row in nodes], [tuple(row) for row in edges]


def recorded(organisation):
    entities, facts = (model.objects.filter(organisation=organisation).order_by("id") for model in (Entity, Fact))
    return list(entities.values_list("id", "name", "degree")), list(facts.values_list("id", "sources"))


def test_a_sync_in_small_batches_can_be_repeated_and_rebuilt(neo4j, file, settle, bureau, regulator, monkeypatch):
    monkeypatch.setattr(syncing, "BATCH", 2)
    first, _ = file("台风 causes 停电", "台风 causes 内涝")
    settle()
    file("台风 causes 内涝", "内涝 causes 塌方")
    proposal_withdraw(actor=regulator, proposal=first, reason="wrong")
    graph_update(bureau.pk)
    unsent = list(Unsent.objects.all())
    settle()
    assert held(bureau) == recorded(bureau)
    Unsent.objects.bulk_create(unsent)  # as after a crash before they were ticked off
    settle()
    assert held(bureau) == recorded(bureau)
    Neo4jStore(Graph.of(bureau.pk).key.hex).run("CREATE (:Entity {graph: $graph, id: -1})")
    call_command("sync_graph", "--rebuild", "--org", bureau.name)
    assert held(bureau) == recorded(bureau)


def test_sql_answers_while_neo4j_is_down_and_the_copy_catches_up(neo4j, file, settle, entity, around, settings, worked):
    file("台风 causes 停电")
    settle()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        settings.NEO4J_URL = f"bolt://127.0.0.1:{closed.getsockname()[1]}"
        assert around(entity("台风")) == ("sql", ["台风 causes 停电"])
        file("台风 causes 内涝")
        worked(graphs_tend)
    assert set(Job.objects.values_list("status", flat=True)) == {"done"}
    both = ["台风 causes 停电", "台风 causes 内涝"]
    assert around(entity("台风")) == ("sql", both)
    settings.NEO4J_URL = neo4j
    Graph.objects.update(retry_at=None)
    worked(graphs_tend)
    assert around(entity("台风")) == ("neo4j", both)


def test_a_copy_that_is_behind_or_emptied_never_answers(neo4j, file, settle, entity, around, bureau):
    file("台风 causes 停电")
    settle()
    file("台风 causes 内涝")
    both = ["台风 causes 停电", "台风 causes 内涝"]
    assert around(entity("台风")) == ("sql", both)
    settle()
    Neo4jStore(Graph.of(bureau.pk).key.hex).empty()
    assert around(entity("台风")) == ("sql", both)
    settle()
    assert around(entity("台风")) == ("neo4j", both)


def test_only_one_page_waits_for_a_server_that_hangs(file, settle, entity, around, settings, monkeypatch):
    file("台风 causes 停电")
    settle()
    settings.NEO4J_URL = "set"
    Graph.objects.update(stamp="copied")
    asked = []
    monkeypatch.setattr(syncing, "PATIENCE_SECONDS", 0.2)
    monkeypatch.setattr(Neo4jStore, "stamp", lambda self: asked.append(1) or time.sleep(1))
    for _ in range(2):
        assert around(entity("台风")) == ("sql", ["台风 causes 停电"])
    assert (asked, Graph.objects.get().failure) == ([1], "no answer in time")


def test_a_rebuild_needs_a_neo4j(db):
    with pytest.raises(Exception, match="BREAKWATER_NEO4J_URL"):
        call_command("sync_graph", "--rebuild")
