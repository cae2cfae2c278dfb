from tests.support.browser import PHONE, assert_accessible


def test_every_page_is_accessible_on_a_phone_light_and_dark(open_page, book, researcher, client_for):
    client, page = client_for(researcher), open_page(researcher, **PHONE)
    answers = {address: client.get(address) for address in book.every_address()}
    pages = [address for address, got in answers.items() if got.status_code == 200 and "html" in got["Content-Type"]]
    assert len(pages) > 50
    for address in pages:
        page.goto(address, wait_until="networkidle" if "annotate" in address else "load")
        assert_accessible(page)
