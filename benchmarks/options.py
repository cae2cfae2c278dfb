"""How many of GREC's own alternatives the option generator finds, when it sees only the marked texts.

python benchmarks/options.py GREC_FOLDER
"""

import argparse
from collections import Counter
from dataclasses import replace
from pathlib import Path

from reg_core.formats import load_texts
from reg_core.options import with_options


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of GREC texts")
    found: Counter[str] = Counter()
    total: Counter[str] = Counter()
    for text in load_texts([parser.parse_args().data]):
        bare = replace(text, mentions=tuple(replace(mention, options=()) for mention in text.mentions))
        for own, generated in zip(text.mentions, with_options(bare).mentions, strict=True):
            offered = {option.text.casefold() for option in generated.options}
            listed = {option.text.casefold(): option.emphatic for option in own.options}
            checks = [
                ("originals among the generated", text.expression(own).casefold() in offered),
                ("emphatic originals", listed.get(text.expression(own).casefold(), False)),
                *(("all alternatives found", key in offered) for key in listed),
                *(("plain alternatives found", key in offered) for key, emphatic in listed.items() if not emphatic),
                *(("generated options that GREC lists", key in listed) for key in offered),
            ]
            total.update(name for name, _ in checks)
            found.update(name for name, passed in checks if passed)
    for name, count in total.items():
        print(f"{name:34}{found[name]:8,} of {count:7,}  {found[name] / count:6.1%}")


if __name__ == "__main__":
    main()
