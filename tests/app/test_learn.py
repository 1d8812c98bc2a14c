"""The Learn view's form and links, over every lesson."""

import pytest

from app import Session
from app.lessons import LESSONS

each_lesson = pytest.mark.parametrize("key", [lesson.key for lesson in LESSONS])


def learn(key, **options):
    return Session().handle({"action": "analyse", "view": "learn", "lesson": key, "options": options})


def follow(fragment):
    return Session().handle({"action": "link", "fragment": fragment})


def test_the_view_opens_on_the_first_lesson_and_lists_all():
    answer = learn(None)
    assert answer["lesson"]["key"] == LESSONS[0].key
    assert [follow(entry["link"])["lesson"] for entry in answer["lessons"]] == [lesson.key for lesson in LESSONS]


@each_lesson
def test_a_link_gives_the_same_scene_and_another_seed_does_not(key):
    answer = learn(key, seed="7")
    link = follow(answer["link"])
    assert learn(link["lesson"], **link["options"])["report"] == answer["report"]
    assert learn(key, seed=8)["report"] != answer["report"]


def test_a_bad_value_is_named_and_stays_in_the_form():
    answer = learn(None, seed="many")
    assert "Seed" in answer["error"]
    assert answer["fields"][-1]["value"] == "many"


@pytest.mark.parametrize("fragment", ["v=3&view=learn", "v=1&view=learn&lesson=none", "v=1&view=learn&seed=%7B"])
def test_a_broken_link_gets_a_message(fragment):
    assert set(follow(fragment)) == {"error"}


def test_a_choice_that_is_a_number_needs_no_quotes_in_a_link():
    assert follow("v=2&view=learn&lesson=peaks&size=50")["options"]["size"] == "50"
