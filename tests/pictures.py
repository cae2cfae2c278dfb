"""Takes the manual's pictures of the sample project: `./run test tests/pictures.py`.

They look best with the fonts Inter and Charis SIL installed.
"""

from io import BytesIO
from pathlib import Path

from PIL import Image

from experiments.sample import create_sample
from tests.support.clicking import click

PICTURES = Path(__file__).parents[1] / "docs" / "pictures"
WIDTH = 1040


def take(page, name, height, start=None):
    """A window of this height, perhaps scrolled to the element `start`."""
    page.set_viewport_size({"width": WIDTH, "height": height})
    page.wait_for_load_state("networkidle")
    page.mouse.move(0, 0)
    if start:
        start.evaluate("part => scrollTo(0, part.getBoundingClientRect().top + scrollY - 14)")
    shot = Image.open(BytesIO(page.screenshot())).convert("RGB")
    # Its commonest colours are enough, and make a much smaller file.
    commonest = sorted(shot.getcolors(2**24), reverse=True)[:256]
    palette = Image.new("P", (1, 1))
    palette.putpalette([channel for _, colour in commonest for channel in colour])
    shot.quantize(palette=palette, dither=Image.Dither.NONE).save(PICTURES / f"{name}.png", optimize=True)


def test_take_the_pictures(open_page, researcher):
    project = create_sample(researcher)
    page = open_page(researcher, device_scale_factor=1.5)
    home = project.get_absolute_url()

    page.goto(f"{home}annotate/")
    take(page, "annotating", 690)
    page.goto(f"{home}review/next/")
    take(page, "review", 820)
    page.goto(f"{home}code/sample-continuation/")
    take(page, "coding", 560)
    page.goto(f"{home}studies/sample-experiment/results/")
    take(page, "results", 732)
    page.goto(f"{home}systems/outputs/?texts=study-sample-choice")
    take(page, "side-by-side", 490, start=page.locator("main .tabs"))

    page.goto(f"{home}studies/sample-rating/preview/")
    click(page, "I agree to take part")
    click(page, "Start")
    take(page, "rating", 760, start=page.locator("h1"))

    page.goto(f"{home}studies/sample-experiment/")
    click(page, "Copy the study")
    page.goto(page.url.removesuffix("settings/") + "settings/")
    take(page, "builder", 840, start=page.locator("h1"))
