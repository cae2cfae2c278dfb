from dataclasses import replace

import pytest
import torch

from reg_core.neural.profilereg import ProfileREG
from reg_core.neural.profilereg.decoding import decode
from reg_core.neural.profilereg.inputs import OTHER_ENTITY, PLAIN, SAME_ENTITY, Reader
from reg_core.neural.settings import PAPER, TINY
from reg_core.neural.vocabulary import END, UNKNOWN
from reg_core.slots import Neighbour, Slot
from tests.support.plain_profilereg import plain_decode, plain_loss


def slots_of(examples):
    return [example.slot for example in examples]


def gradients(network, loss):
    names, parameters = zip(*network.named_parameters(), strict=True)
    return dict(zip(names, torch.autograd.grad(loss, parameters), strict=True))


@pytest.mark.parametrize("settings", [{}, PAPER], ids=["default", "paper"])
def test_the_fast_path_gives_the_plain_loss_and_gradients(train, unseen, settings, monkeypatch):
    monkeypatch.setattr("reg_core.neural.layers._CALL_COST", 0)  # cut into as many rectangles as can be
    system = ProfileREG(**settings | TINY | {"device": "cpu"})
    system.prepare(train)
    network, reader = system.network.double().eval(), Reader(system.vocabulary, system.settings)
    torch.nn.init.normal_(network.marks.weight)
    if network.features:
        torch.nn.init.normal_(network.features.weight)
    batch = [*train[:10], *unseen[:6], replace(unseen[0], answer="the quuxer")]
    items = [reader.item(example.slot) for example in batch]
    targets = [reader.target(example.answer, item.profile) for example, item in zip(batch, items, strict=True)]

    fast, plain = network.loss(items, targets), plain_loss(network, items, targets)

    assert fast.item() == pytest.approx(plain.item(), rel=1e-10)
    expected = gradients(network, plain)
    assert all(gradient.any() for gradient in expected.values())
    torch.testing.assert_close(gradients(network, fast), expected, rtol=1e-7, atol=1e-10)


def test_batched_decoding_gives_the_plain_choices(trained, unseen):
    reader = Reader(trained.vocabulary, trained.settings)
    items, may_be_empty = [reader.item(slot) for slot in slots_of(unseen)], [True, False] * (len(unseen) // 2)
    with torch.no_grad():
        fast = decode(trained.network.eval(), items, may_be_empty)
        plain = [plain_decode(trained.network, *pair) for pair in zip(items, may_be_empty, strict=True)]
    assert [[choice for choice, _, _ in output] for output in fast] == plain


def test_it_writes_unseen_names_pronouns_and_nothing_in_their_proper_case(trained, unseen):
    predictions = trained.predict(slots_of(unseen))
    assert [(each.text, each.type) for each in predictions] == [(each.answer, each.type) for each in unseen]


def test_the_switch_copies_names_gives_pronouns_and_generates_the_rest(trained, unseen):
    name, pronoun, empty, possessive = trained.predict(slots_of(unseen[:4]))
    assert [word for word, *_ in name.switches] == unseen[0].answer.split()
    assert all(copy > 0.9 and copy + pro + gen == pytest.approx(1) for _, copy, pro, gen in name.switches)
    assert empty.switches == ()
    word, _, _, gen = possessive.switches[-1]
    assert (word, gen > 0.9) == ("'s", True)
    assert pronoun.switches[0][2] > 0.9


def test_it_picks_the_likeliest_option(trained, unseen_with_options):
    for example, prediction in zip(unseen_with_options, trained.predict(slots_of(unseen_with_options)), strict=True):
        assert (prediction.text, prediction.type) == (example.answer, example.type)
        assert list(prediction.probabilities) == [option.text for option in example.slot.options]
        assert sum(prediction.probabilities.values()) == pytest.approx(1)
        assert "".join(word for word, *_ in prediction.switches) == example.answer.replace(" ", "")


def test_a_prediction_does_not_depend_on_the_rest_of_its_batch(trained, unseen, unseen_with_options):
    slots = slots_of([*unseen[:5], *unseen_with_options[2:9]])
    assert [each.text for each in trained.predict(slots)] == [trained.predict([slot])[0].text for slot in slots]


@pytest.mark.parametrize("name, profile", [("X", ""), ("", ""), ("李白 😀", "\u0301 <end>"), ("a " * 200, "b " * 5000)])
def test_an_odd_slot_gets_words_and_never_a_special_token(trained, name, profile):
    [prediction] = trained.predict([Slot("e", name, profile, "", "")])
    assert prediction.text
    assert "<unknown>" not in prediction.text


def test_an_identifier_takes_its_capitals_from_the_profile(trained):
    slot = Slot("e", "ian mckay (actor)", "Ian McKay is an actor.", "", "")
    profile = Reader(trained.vocabulary, trained.settings).item(slot).profile
    assert profile.written[:6] == ["Ian", "McKay", "(", "actor", ")", "<end>"]


def test_the_context_is_the_nearest_words_with_their_mentions_marked(trained):
    earlier = (Neighbour(5, 11, "e"), Neighbour(19, 21, "other"))
    slot = Slot("e", "Al Bee", "", "born Al Bee and so Cy sang ", " moved away and more", earlier=earlier)
    item = Reader(trained.vocabulary, replace(trained.settings, context_words=5)).item(slot)
    assert item.before.marks == [SAME_ENTITY, PLAIN, PLAIN, OTHER_ENTITY, PLAIN, PLAIN]
    assert item.before.words[-2:] == [trained.vocabulary.index["sang"], END]


def test_a_name_can_only_be_copied_unless_every_word_may_be_generated(trained, train):
    surname = train[0].answer.split()[-1].lower()
    assert trained.vocabulary.generated_ids([surname]) == [UNKNOWN]
    published = ProfileREG(**PAPER | TINY)
    published.prepare(train)
    assert published.vocabulary.generated_ids([surname]) != [UNKNOWN]
