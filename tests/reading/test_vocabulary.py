"""A name means the same however it is written."""

import pytest

from kde_core import read_table
from kde_core.vocabulary import is_called, mentions
from kde_core.vocabulary.words import WORDS

STYLES = ["_".join, " ".join, ".".join, lambda words: "".join(map(str.title, words)), lambda w: "_".join(w).upper()]


@pytest.mark.parametrize("style", STYLES)
@pytest.mark.parametrize("meaning", WORDS)
def test_every_word_is_found_in_every_style(meaning, style):
    for phrase in filter(str.isascii, WORDS[meaning].split()):
        assert is_called(style(phrase.split("-")), meaning), phrase
        assert mentions(style(["our", *phrase.split("-"), "today"]), meaning) or not phrase[1:].isalpha(), phrase


@pytest.mark.parametrize("name", ["cellar", "community", "unity", "industrial"])
def test_a_word_within_another_means_nothing(name):
    assert not mentions(name, "unit", "trial")


@pytest.mark.parametrize("word", ["unit", "Neuron", "cell_id", "clusterID", "Unit No.", "channel", "UNITS"])
def test_both_views_know_the_same_words_for_a_neuron(word):
    table = read_table(text=f"{word},time (s)\n7,0.11\n9,0.25\n7,0.42\n9,0.58\n7,0.93\n9,1.27")
    trains = [[0.11, 0.42, 0.93], [0.25, 0.58, 1.27]]
    assert [times.tolist() for times in table.recording().units.values()] == trains
    assert [trials[0].tolist() for trials in table.trials().conditions.values()] == trains
