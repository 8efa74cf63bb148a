from io import BytesIO

from PIL import Image

from cases.sources.services import evidence_prepare

TABLE = """
documents:text       document  GET=all
documents:original   picture   GET=all
documents:picture    picture   GET=all
extraction:incident  incident  GET=all
extraction:repeat    incident  POST=all
api:extraction-list  incident  GET,POST=all
"""


def picture(world):
    saved = BytesIO()
    Image.new("RGB", (8, 8)).save(saved, "PNG")
    document = evidence_prepare(name=f"{world.mark}.png", data=saved.getvalue(), owner=world.incident.ownership())
    document.save()
    return document
