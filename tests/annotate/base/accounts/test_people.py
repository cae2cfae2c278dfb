import re
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import pytest
from django.contrib.auth import get_user
from django.contrib.auth.models import User
from django.db import connection
from django.test import Client
from django.urls import reverse
from django.utils import timezone

from annotate.base.accounts.links import create_user, issue_link
from annotate.base.accounts.operator import admit, first_researchers_link
from annotate.base.projects.services import change_role, create_project, remove_member
from annotate.models import Link
from reg_core.errors import InputError

PASSWORD = "a long enough phrase"


@pytest.mark.parametrize("change", [{"remove": ""}, {"role": "annotator"}])
def test_a_researcher_who_steps_down_keeps_no_way_in(project, researcher, add_annotator, client_for, change):
    colleague, annotator = admit("colleague", project, "researcher"), add_annotator("ann")
    kept = [
        issue_link(project=project, role="researcher", issuer=colleague),
        issue_link(project=project, role="researcher", issuer=researcher),
        issue_link(annotator, issuer=colleague),
        issue_link(annotator),  # as release 0.1.0 stored it
    ]
    route = reverse("member", args=[project.slug, project.members.get(user=colleague).pk])
    assert "That withdrew 4 unused links" in client_for(researcher).post(route, change, follow=True).text
    assert [client_for(colleague).post(link).status_code for link in kept] == [410] * 4


def test_a_removed_annotator_keeps_no_way_in(project, researcher, add_annotator, client_for):
    ann, bea = add_annotator("ann"), add_annotator("bea")
    invitation = issue_link(project=project, role="annotator", issuer=researcher)
    own, others = (issue_link(user, issuer=researcher) for user in (ann, bea))
    route = reverse("member", args=[project.slug, project.members.get(user=ann).pk])
    assert "1 unused invitation will stop working" in client_for(researcher).get(route).text
    assert "That withdrew 2 unused links" in client_for(researcher).post(route, {"remove": ""}, follow=True).text

    assert client_for(ann).post(invitation).status_code == Client().post(invitation, {"name": "a"}).status_code == 410
    client_for(ann).post(issue_link(project=project, role="annotator", issuer=researcher))
    assert Client().post(own).status_code == 410
    assert Client().post(others).status_code == 302


def opened(link, browser=None):
    """A browser that shows the link's page, and the page's form."""
    browser = browser or Client(enforce_csrf_checks=True)
    token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', browser.get(link).text)[1]
    return browser, {"csrfmiddlewaretoken": token, "name": "ann", "password": PASSWORD}


def click(browser, link, form):
    """Return the answer, and a copy of the browser that took it."""
    copy = Client(enforce_csrf_checks=True)
    copy.cookies = deepcopy(browser.cookies)
    return copy.post(link, form), copy


@pytest.mark.parametrize("who", ["newcomer", "signed in", "locked out"])
def test_a_double_click_on_a_link_signs_in_the_one_who_clicked(project, client_for, who):
    ann = None if who == "newcomer" else create_user("ann", password=PASSWORD)
    link = issue_link(ann) if who == "locked out" else issue_link(project=project, role="annotator")
    browser, form = opened(link, client_for(ann) if who == "signed in" else None)
    stranger, strangers_form = opened(link)
    for _ in range(3):
        answer, after = click(browser, link, form)
        assert answer.url == ("/" if who == "locked out" else project.get_absolute_url())
        assert get_user(after).username == "ann"
        assert ("old_password" in after.get(reverse("account")).text) == (who != "locked out")
    assert stranger.post(link, strangers_form).status_code == Client().get(link).status_code == 410
    Link.objects.update(expires_at=timezone.now())
    assert click(browser, link, form)[0].status_code == 410


def test_two_clicks_on_join_at_the_same_moment_make_one_account(transactional_db, project):
    link = issue_link(project=project, role="annotator")
    browser, form = opened(link)

    def join(_):
        try:
            return get_user(click(browser, link, form)[1]).username
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(join, range(4))) == ["ann"] * 4


def test_a_sign_in_link_stops_once_its_account_has_rights_that_the_issuer_lacks(project, researcher, add_annotator):
    link = issue_link(annotator := add_annotator("ann"), issuer=researcher)
    create_project("their-own", researcher=annotator)
    assert Client().post(link).status_code == 410


def test_start_up_links_end_when_a_password_is_set(db, client):
    earlier = first_researchers_link()
    client.post(first_researchers_link())
    client.post(reverse("account"), {"action": "password", "new_password1": PASSWORD, "new_password2": PASSWORD})
    assert Client().post(earlier).status_code == 410


def test_a_name_is_one_person_in_any_letter_case(project, client):
    zoe = create_user("Zoë", password=PASSWORD)
    with pytest.raises(InputError, match="already called “Zoë”"):
        create_user("ZOE\u0308")
    assert admit("zoË", project, None) == zoe
    client.post(reverse("sign-in"), {"username": "ZOË", "password": PASSWORD})
    assert get_user(client) == zoe


def test_namesakes_from_the_first_release_each_keep_their_account(project):
    accounts = [User.objects.create(username=name) for name in ("Ann", "ann")]
    assert [admit(name, project, None) for name in ("Ann", "ann")] == accounts


def test_another_letter_case_gives_no_more_guesses(db, client):
    create_user("annabel", password=PASSWORD)
    for name in ("Annabel", "aNnabel", "anNabel", "annAbel", "annaBel"):
        client.post(reverse("sign-in"), {"username": name, "password": "a guess"})
    assert client.post(reverse("sign-in"), {"username": "annabel", "password": PASSWORD}).status_code == 429


def test_an_invitee_is_asked_for_a_password(project, client):
    link = issue_link(project=project, role="annotator")
    assert "Choose a password" in client.get(link).text
    assert "too short" in client.post(link, {"name": "ann", "password": "short"}).text
    client.post(link, {"name": "ann", "password": PASSWORD})
    assert get_user(client).check_password(PASSWORD)


def test_someone_elses_link_asks_before_it_switches_accounts(researcher, add_annotator, client_for):
    link = issue_link(add_annotator("ann"))
    page = client_for(researcher).get(link).text
    assert "Switch to ann?" in page and "data-submit" not in page
    assert "data-submit" in Client().get(link).text


def test_a_member_who_opens_an_invitation_does_not_use_it_up(project, researcher, client_for, client):
    link = issue_link(project=project, role="annotator")
    assert "in this project already" in client_for(researcher).get(link).text
    client_for(researcher).post(link)
    assert client.post(link, {"name": "ann"}).status_code == 302
    assert project.members.get(user=researcher).is_researcher


def test_remove_asks_first(project, researcher, add_annotator, client_for):
    route = reverse("member", args=[project.slug, project.members.get(user=add_annotator("ann")).pk])
    assert f'href="{route}"' in client_for(researcher).get(reverse("people", args=[project.slug])).text
    assert "Remove ann?" in client_for(researcher).get(route).text
    assert project.members.count() == 2


def test_a_change_of_role_does_not_bring_back_someone_who_was_just_removed(project, add_annotator):
    member = project.members.get(user=add_annotator("ann"))
    remove_member(member)
    with pytest.raises(InputError, match="no longer in the project"):
        change_role(member, "researcher")


def test_withdrawing_says_how_many_invitations_there_were(project, researcher, client_for):
    issue_link(project=project, role="annotator")
    route, client = reverse("invitations-withdraw", args=[project.slug]), client_for(researcher)
    assert "withdrawn 1 unused invitation." in client.post(route, follow=True).text
    assert "No invitation was left" in client.post(route, follow=True).text
