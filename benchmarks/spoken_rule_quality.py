"""How well the prompt hook tells a prompt that states a lasting rule from one that does not.

Usage: spoken_rule_quality.py PROMPTS.jsonl, with `prompt` and `lasting`.
"""

import json
import sys
from pathlib import Path

from pensieve_docs.agents.hooks.spoken_rules import states_rule


def main(file: Path) -> None:
    cases = list(map(json.loads, file.read_text("utf-8").splitlines()))
    for case in cases:
        case["noticed"] = states_rule(case["prompt"])
        if case["noticed"] != case["lasting"]:
            print("Wrong:", case)
    chinese = [case for case in cases if any("一" <= each <= "鿿" for each in case["prompt"])]
    english = [case for case in cases if case not in chinese]
    for name, group in (("All", cases), ("English", english), ("Chinese", chinese)):
        noticed = sum(case["noticed"] for case in group)
        lasting = sum(case["lasting"] for case in group)
        right = sum(case["noticed"] and case["lasting"] for case in group)
        print(
            f"{name}, {len(group)} prompts: precision {right / (noticed or 1):.2f} ({right} of "
            f"{noticed}), recall {right / (lasting or 1):.2f} ({right} of {lasting})"
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
