from cases.advice.services import advice_current
from cases.discussion.services import comment_add
from cases.exchange.importing import labels_import
from cases.incidents.drafts import draft_save
from cases.incidents.importing.services import import_upload
from cases.incidents.models import Incident
from cases.incidents.services import incident_file

TABLE = """
incidents:list               -                  GET=all
incidents:levels             -                  GET=all
incidents:new                -                  GET,POST=operator
incidents:draft              draft              GET,POST=filer
incidents:discard            draft              POST=filer
incidents:imports            -                  GET,POST=operator
incidents:import             event_table        GET,POST=filer
incidents:detail             incident           GET=all POST=operator
incidents:sources            incident           GET=all
incidents:activity           incident           GET=all
incidents:amend              incident           GET,POST=operator
incidents:review             incident           POST=reviewer
incidents:approve            incident           POST=reviewer
incidents:close              approved_incident  POST=operator+regulator
incidents:reopen             approved_incident  POST=operator+regulator
incidents:advice             advice             GET=company
api:incident-list            -                  GET=all POST=operator
api:incident-drafts          -                  POST=operator
api:incident-detail          incident           GET=all PATCH,DELETE=operator
api:incident-file            draft              POST=filer
api:incident-updates         incident           POST=operator
api:incident-review          incident           POST=reviewer
api:incident-approve         incident           POST=reviewer
api:incident-close           incident           POST=reviewer
api:incident-reopen          approved_incident  POST=operator+regulator
api:incident-activity        incident           GET=all
api:incident-recommendation  incident           GET=all
api:advice-detail            advice             GET=company
api:incidentimport-list      -                  POST=operator
api:incidentimport-detail    event_table        GET=filer
api:incidentimport-confirm   event_table        POST=filer
discussion:incident          incident           GET=all POST=operator+regulator
discussion:item              proposal           GET=all POST=operator+regulator
discussion:comment           question           GET=all
discussion:answer            question           POST=company
api:comment-list             -                  GET=all POST=operator+regulator
api:comment-detail           question           GET=all
api:comment-answer           question           POST=company
quality:dashboard            -                  GET=regulator+admin
exchange:index               -                  GET=all POST=operator+regulator
exchange:import              labels             GET=all
exchange:export              -                  GET=all
"""


def incident(world):
    words = {"title": f"{world.mark}台风", "narrative": f"{world.mark}：台风“海燕”在湛江登陆，造成3人死亡。"}
    return world.worked(lambda: incident_file(actor=world.filer, **words))


def document(world):
    return world.incident.documents.earliest("id")


def proposal(world):
    return world.document.proposals.filter(kind="triple").earliest("id")


def approved_incident(world):
    return Incident.objects.create(title=world.mark, narrative="…", state="approved", **world.incident.ownership())


def draft(world):
    return draft_save(actor=world.filer, title=world.mark, narrative="…")


def advice(world):
    return advice_current(incident=world.incident, organisation=world.company)


def question(world):
    return comment_add(actor=world.regulator, subject=world.incident, text=world.mark, is_question=True)


def event_table(world):
    return import_upload(
        actor=world.filer, organisation=world.company, name=world.mark, data="标题,经过\n甲,乙".encode()
    )


def labels(world):
    return labels_import(actor=world.filer, name=world.mark, data=b'{"text": "x", "triple_list": []}')
