"""What a reader of the scores should learn first: a few sentences and one plot, from the findings."""

from collections.abc import Mapping

from reg_core.report import Contrast, Figure, Findings, Headline, Series, in_words


def scores_headline(findings: Findings, tasks: Mapping[str, str]) -> Headline:
    """`tasks` says of each system whether it chose or generated."""
    best, *others = findings.scores_of("accuracy")
    share = in_words(best.estimate, "percent", f"of {findings.counts.answers:,} references")
    verb = tasks[best.name] if tasks[best.name] in ("chose", "generated") else "gave"
    sentences = [f"{best.name} {verb} the corpus's expression for {share}."]
    if others:
        lead = next(each for each in findings.contrasts_of("accuracy", best.name) if each.second == others[0].name)
        sentences.append(_lead(lead, tasks))
    if people := findings.agreement_on("mean_agreement"):
        closest = findings.scores_of("mean_agreement")[0]
        agreed = f"{closest.name} agreed with {in_words(closest.estimate, 'percent', 'of participants')}"
        mutual = people.estimate.value
        sentences.append(
            agreed + ("." if mutual is None else f", who agreed with each other {mutual:.0%} of the time.")
        )
    elif not others:
        types = findings.scores_of("type_accuracy")[0].estimate
        sentences.append(f"It had the right type of expression for {in_words(types, 'percent')}.")
    return Headline(sentences, "accuracy", "scores")


def accuracy_figure(findings: Findings) -> Figure:
    ranked = [score.name for score in findings.scores_of("accuracy")]
    shown = {"accuracy": "Same expression as the corpus"}
    if findings.agreement:
        shown["mean_agreement"] = "Agreement with participants"
    else:
        shown["type_accuracy"] = "Same type as the corpus"
    estimates = {(score.measure, score.name): score.estimate for score in findings.scores}
    return Figure(
        slug="accuracy",
        title="Accuracy by system",
        reading="Each dot is a system's share of the references, with its 95% interval; further right is better.",
        kind="intervals",
        categories=ranked,
        series=[Series.of_estimates(label, [estimates[key, name] for name in ranked]) for key, label in shown.items()],
        axis="Share of references",
        percent=True,
    )


def _lead(lead: Contrast, tasks: Mapping[str, str]) -> str:
    other, estimate = lead.second, lead.estimate
    if {tasks[lead.first], tasks[lead.second]} == {"chose", "generated"}:
        other += ", which had no options" if tasks[lead.second] == "generated" else ", which chose among options"
    if not estimate.value:
        return f"That is level with {other}."
    sentence = f"That is {100 * estimate.value:.1f} points ahead of {other}"
    if estimate.has_interval and estimate.low is not None and estimate.high is not None:
        sentence += f" (95% CI {100 * estimate.low:z.1f} to {100 * estimate.high:z.1f})"
    endings = {"ahead": ".", "untested": ", on too few texts for a test."}
    return sentence + endings.get(lead.verdict, ", which is no clear lead.")
