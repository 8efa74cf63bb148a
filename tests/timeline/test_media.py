import io
from datetime import UTC, datetime, timedelta, timezone

import av
import pytest
from PIL import ExifTags, Image, TiffImagePlugin

from ml.media.pictures import describe, frame_times, jpeg, picture_format
from portal.notices import InputError


def saved(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def film(container="mp4", codec="mpeg4", seconds=8):
    """Grey that brightens by 30 each second."""
    buffer = io.BytesIO()
    with av.open(buffer, "w", format=container) as video:
        video.metadata["creation_time"] = "2024-08-09T05:46:00Z"
        stream = video.add_stream(codec, rate=4, width=64, height=48, pix_fmt="yuv420p")
        for number in range(4 * seconds):
            video.mux(stream.encode(av.VideoFrame.from_image(Image.new("RGB", (64, 48), (number // 4 * 30,) * 3))))
        video.mux(stream.encode())
    return buffer.getvalue()


def geotiff(epsg, scale, corner, is_geographic=False):
    tags = TiffImagePlugin.ImageFileDirectory_v2()
    tags[33550], tags[33922] = (scale, scale, 0.0), (0.0, 0.0, 0.0, *corner, 0.0)
    tags[34735] = (1, 1, 0, 2, 1024, 0, 1, 2 if is_geographic else 1, 2048 if is_geographic else 3072, 0, 1, epsg)
    return saved(Image.new("I;16", (40, 30), 900), "TIFF", tiffinfo=tags)


@pytest.mark.parametrize("container", ["mp4", "matroska", "avi"])
def test_each_sampled_frame_is_the_one_shown_at_its_time(container):
    data = film(container)
    media = describe(data)
    assert picture_format(data) == "video"
    assert frame_times(media) == [1, 3, 5, 7]
    greys = [Image.open(io.BytesIO(jpeg(data, at))).getpixel((9, 9))[0] for at in [*frame_times(media), 999]]
    assert greys == pytest.approx([30, 90, 150, 210, 210], abs=5)
    assert container == "avi" or media.taken_at == datetime(2024, 8, 9, 5, 46, tzinfo=UTC)


def test_a_photo_gives_its_capture_time_and_is_shown_upright_without_metadata():
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.Exif] = {
        ExifTags.Base.DateTimeOriginal: "2024:08:09 13:50:00",
        ExifTags.Base.OffsetTimeOriginal: "+08:00",
    }
    data = saved(Image.new("RGB", (400, 200)), "JPEG", exif=exif)
    assert describe(data) == (200, 400, None, datetime(2024, 8, 9, 13, 50, tzinfo=timezone(timedelta(hours=8))), None)
    shown = Image.open(io.BytesIO(jpeg(data, side=100)))
    assert (shown.size, dict(shown.getexif())) == ((50, 100), {})


@pytest.mark.parametrize(
    ("data", "metres"),
    [
        (geotiff(32651, 0.5, (500_000.0, 3_300_000.0)), 0.5002),  # UTM, on its meridian
        (geotiff(3857, 1.0, (13_560_000.0, 3_503_550.0)), 0.8646),  # Web Mercator at 30° N
        (geotiff(4326, 1e-5, (121.8, 30.0), is_geographic=True), 1.0342),  # 0.9649 m by 1.1085 m
        (geotiff(32767, 1.0, (0.0, 0.0)), None),
    ],
    ids=["utm", "mercator", "degrees", "own system"],
)
def test_a_geotiff_gives_its_scale_on_the_ground(data, metres):
    assert describe(data).metres_per_pixel == (metres and pytest.approx(metres, rel=1e-3))
    assert jpeg(data)[:2] == b"\xff\xd8"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"\x89PNG\r\n\x1a\n" + bytes(40), "picture is damaged"),
        (film()[:300], "video is damaged"),
        (saved(Image.new("1", (9000, 9000)), "PNG"), "million pixels"),
    ],
    ids=["picture", "video", "huge"],
)
def test_bad_files_are_refused_with_the_cause(data, message):
    with pytest.raises(InputError, match=message):
        describe(data)
