import re
from urllib.parse import urldefrag, urljoin

import pytest

from regweb import manual
from tests.support.browser import PHONE, assert_accessible
from tests.support.routes import AUDIENCE_OF

PAGES = sorted(path.stem for path in manual.DOCS.glob("*.md"))


def broken(client, addresses):
    """Those that give no page or file, or whose section is not on the page."""
    faults = []
    for address in sorted(set(addresses)):
        path, section = urldefrag(address)
        response = client.get(path)
        if response.status_code != 200 or (section and f'id="{section}"' not in response.text):
            faults.append(address)
        response.getvalue()  # which closes a file
    return faults


def test_every_link_and_picture_in_the_manual_works_without_signing_in(client, db):
    addresses = [
        urljoin(page, target)
        for page in ("/help/", *(f"/help/{name}" for name in PAGES))
        for target in re.findall(r'<(?:a href|img src)="(?!http)([^"]+)"', client.get(page).text.partition("<main")[2])
    ]
    assert any(address.endswith(".png") for address in addresses)
    assert broken(client, addresses) == []


def test_the_contents_list_every_page(client, db):
    listed = re.findall(r'href="/help/([\w-]+)"', client.get("/help/").text)
    assert sorted([*listed, manual.CONTENTS]) == PAGES


def test_every_page_of_the_app_leads_to_its_own_section(book, researcher, client_for):
    client, unlinked = client_for(researcher), []
    for route, address in book.addresses().items():
        response = client.get(address)
        if "html" in response.get("Content-Type", "") and '<a href="/help/" target' in response.text:
            unlinked.append(route)
    assert unlinked == []
    assert 'href="/help/participants#payments"' in client.get(book.addresses()["study-payments"]).text
    assert set(" ".join(manual.SECTIONS.values()).split()) - set(AUDIENCE_OF) == set()
    assert broken(client, [f"/help/{section}" for section in manual.SECTIONS]) == []


@pytest.mark.parametrize("page", ["missing", "pictures", "../README", "../pyproject.toml", "pictures/../../run.py"])
def test_only_the_manuals_own_files_are_served(client, db, page):
    assert client.get(f"/help/{page}").status_code == 404


def test_the_manual_is_accessible_on_a_phone(open_page):
    page = open_page(**PHONE)
    for name in ("tutorial", "reference"):
        page.goto(f"/help/{name}")
        assert_accessible(page)
    assert page.get_by_role("heading", level=1).inner_text() == "Commands and API"
