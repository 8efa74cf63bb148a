from django.urls import reverse
from playwright.sync_api import expect

from cases.terminals.sample import sample_terminal


def test_the_schedule_arrives_in_place_and_an_unsafe_pin_is_refused(browse_as):
    page = browse_as("operator", viewport={"width": 390, "height": 800})
    page.goto(reverse("terminals:upload"))
    page.set_input_files("[name=file]", {"name": "bay.geojson", "mimeType": "text/plain", "buffer": sample_terminal()})
    page.check("[name=datum][value=wgs84]")
    page.get_by_role("button", name="Read the layout").click()
    page.locator(".page-head a[href^='/forecasts/new/']").click()
    page.select_option("[name=facility]", "A2")
    page.select_option("[name=goods]", "3108")
    page.fill("[name=hours]", "8")
    page.get_by_role("button", name="Run the forecast").click()
    expect(page.locator("#cordon text.cordon")).to_have_text("Cordon 800 m")

    page.get_by_text("Send a crew").click()
    page.select_option("[name=pins-crew]", "fire_engine-1")
    expect(page.locator("#schedule .barlayer .point").first).to_be_attached(timeout=120_000)  # it may have to compile
    page.get_by_label("Paths").check()
    expect(page.locator("#spread text.order").first).to_have_text("1")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    address = page.url
    page.select_option("[name=pins-facility]", "A2")
    page.locator("#pins button").click()
    expect(page.locator("#pins .errorlist")).to_contain_text("inside the stand-off")
    assert page.url == address
