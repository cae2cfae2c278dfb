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


def take(page, name, height, width=WIDTH, below=None):
    """The top of the page, or the part of it that starts with the element `below`."""
    page.set_viewport_size({"width": width, "height": height})
    page.wait_for_load_state("networkidle")
    page.mouse.move(0, 0)
    top = page.locator(below).first.evaluate("part => part.getBoundingClientRect().top + scrollY - 16") if below else 0
    shot = page.screenshot(full_page=True, clip={"x": 0, "y": top, "width": width, "height": height})
    small = Image.open(BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE)
    small.save(PICTURES / f"{name}.png", optimize=True)


def test_take_the_pictures(open_page, researcher):
    project = create_sample(researcher)
    page = open_page(researcher, device_scale_factor=1.5)
    home = project.get_absolute_url()

    page.goto(f"{home}annotate/")
    take(page, "annotating", 520, below="main > *")
    page.goto(f"{home}review/next/")
    take(page, "review", 620, below="main > *")
    page.goto(f"{home}code/sample-continuation/")
    take(page, "coding", 560, below="main > *")
    page.goto(f"{home}studies/sample-experiment/results/")
    take(page, "results", 800)
    page.goto(f"{home}systems/outputs/?texts=study-sample-choice")
    take(page, "side-by-side", 800, below="main > *")

    page.goto(f"{home}studies/sample-rating/preview/")
    click(page, "I agree to take part")
    click(page, "Start")
    take(page, "rating", 700, below="h1")

    page.goto(f"{home}studies/sample-experiment/")
    click(page, "Copy the study")
    page.goto(page.url.removesuffix("settings/") + "settings/")
    take(page, "builder", 800, below="main > *")
