import json
import math
from dataclasses import replace

import pytest
import torch

from reg_core.neural.profilereg import ProfileREG
from reg_core.neural.profilereg.decoding import decode
from reg_core.neural.profilereg.inputs import OTHER_ENTITY, PLAIN, SAME_ENTITY, Reader
from reg_core.neural.profilereg.network import PRO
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


def test_a_pronoun_is_never_copied_from_the_profile_but_a_title_that_holds_one_is(trained):
    def can_copy(word, name, **settings):
        reader = Reader(trained.vocabulary, replace(trained.settings, **settings))
        profile = reader.item(Slot("e", name, "It is a film, and she made it.", "", "")).profile
        return reader.target(word, profile)[0] in profile.choices

    assert not can_copy("she", "It Follows")
    assert not can_copy("it", "Jaws")
    assert can_copy("it", "It Follows")
    assert can_copy("she", "Jaws", separate_pronouns=False)


def test_pro_is_the_probability_of_a_pronoun(train):
    system = ProfileREG(**TINY, device="cpu")
    system.prepare(train)
    network = system.network.eval()
    encoded, slots = network.encode([Reader(system.vocabulary, system.settings).item(train[1].slot)]), torch.tensor([0])
    step = network.step(encoded, slots, network.decoder_inputs(encoded, slots, torch.tensor([END])), encoded.start)
    assert step.generated[0, network.gate == PRO].sum().item() == pytest.approx(step.switch[0, PRO].item())
    assert (step.generated.sum() + step.copied.sum()).item() == pytest.approx(1)


@pytest.mark.parametrize("pronouns, boost", [(0, 0), (1, 0.5 * math.log(9)), (5, 0), (8, 0), (10, 0)])
def test_pronouns_are_boosted_only_where_they_are_the_minority(train, pronouns, boost):
    system = ProfileREG(**TINY, pronoun_boost=0.5, device="cpu")
    system.prepare([train[1]] * pronouns + [train[0]] * (10 - pronouns))
    assert system.network.pronoun_boost == pytest.approx(boost)


def test_the_boost_turns_a_close_call_into_a_pronoun_and_leaves_options_alone(train, unseen_with_options):
    name, pronoun = train[0], replace(train[0], answer="She")
    offered = [unseen_with_options[0].slot]
    systems = [ProfileREG(**TINY | {"epochs": 30}, dropout=0, pronoun_boost=boost) for boost in (0, 0.95)]
    for system in systems:
        system.fit([name, name, name, pronoun] + [train[3]] * 12, [])
    assert [system.predict([name.slot])[0].type for system in systems] == ["name", "pronoun"]
    assert systems[0].predict(offered) == systems[1].predict(offered)


@pytest.mark.parametrize("pronoun, stated, female", [("She", None, True), ("He", None, False), ("He", "female", True)])
def test_the_features_give_an_unseen_entity_its_gender(trained, pronoun, stated, female):
    slot = Slot("q", "Q", f"Q is a painter. {pronoun} lives by the sea.", "", "", gender=stated)
    item = Reader(trained.vocabulary, replace(trained.settings, profile_words=4)).item(slot)
    assert (trained.vocabulary.features.index("gender female") in item.features) == female


def test_a_model_saved_before_the_pronoun_settings_existed_has_them_off(train, unseen, tmp_path):
    absent = {"separate_pronouns": False, "features": False, "pronoun_boost": 0}
    system = ProfileREG(**TINY | absent | {"epochs": 1})
    system.fit(train[:32], [])
    system.save(tmp_path)
    description = json.loads((tmp_path / "network.json").read_text())
    description["settings"] = {name: value for name, value in description["settings"].items() if name not in absent}
    (tmp_path / "network.json").write_text(json.dumps(description))
    assert ProfileREG.load(tmp_path).predict(slots_of(unseen)) == system.predict(slots_of(unseen))
