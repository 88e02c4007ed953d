"""golf shave beside python-minifier, on programs that print a fixed text. See docs/shaving.md.

Usage: python benchmarks/shaving.py [--seconds N] [--answers DIR] [FILE...]
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness.render.table import table

ROOT = Path(__file__).resolve().parents[1]
GOLF = Path(sys.executable).with_name("golf")
RIVAL = ROOT / ".venv" / "minifier"


def printed(program: Path) -> bytes:
    return subprocess.run([sys.executable, program], capture_output=True, timeout=60).stdout


def lines(text: bytes) -> list[bytes]:
    return [line.rstrip() for line in text.rstrip().split(b"\n")]


def minified_size(program: Path, answer: bytes, folder: Path) -> int:
    """The shorter of the program and what python-minifier makes of it, if that is right."""
    if not (RIVAL / "bin" / "pyminify").exists():
        subprocess.run([sys.executable, "-m", "venv", RIVAL], check=True)
        subprocess.run([RIVAL / "bin" / "pip", "install", "--quiet", "python-minifier"], check=True)
    out = folder / "minified.py"
    options = ["--rename-globals", "--remove-literal-statements", "--output", out]
    subprocess.run([RIVAL / "bin" / "pyminify", program, *options], capture_output=True, check=True)
    sizes = [len(program.read_bytes())]
    return min(sizes + [len(out.read_bytes())] * (lines(printed(out)) == lines(answer)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, metavar="FILE")
    parser.add_argument("--seconds", default="10")
    parser.add_argument("--answers", type=Path, help="Of NAME.txt. Default: what each one prints.")
    chosen = parser.parse_args()
    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for program in chosen.files or sorted((ROOT / "benchmarks" / "practice").glob("*.py")):
            print(f"{program.stem}…", file=sys.stderr)
            known = chosen.answers and chosen.answers / f"{program.stem}.txt"
            answer = known.read_bytes() if known else printed(program)
            (folder / "answer").write_bytes(answer)
            options = ["--expect", folder / "answer", "--by", "bytes", "--seconds", chosen.seconds]
            options += ["--seed", "1", "--format", "json", "-o", folder / "shaved.py"]
            done = subprocess.run(
                [GOLF, "shave", program, *options], capture_output=True, check=True
            )
            told = json.loads(done.stdout)
            assert lines(printed(folder / "shaved.py")) == lines(answer), "wrong outside the judge"
            sizes = told["original"]["bytes"], minified_size(program, answer, folder), told["bytes"]
            rows.append((program.stem, *sizes, told["tried"]))
    totals = [sum(column) for column in list(zip(*rows, strict=True))[1:]]
    saved = [f"{1 - size / totals[0]:.1%}" for size in totals[1:3]]
    cells = [[*map(str, row)] for row in (*rows, ("total", *totals), ("saved", "", *saved, ""))]
    print(table(["Program", "Bytes", "Minifier", "Shaved", "Tried"], cells, "lrrrr", markdown=True))


if __name__ == "__main__":
    main()
