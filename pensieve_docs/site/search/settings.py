"""Recall's word lists and weights, handed to the browser so that each has one definition."""

from msgspec import json

from pensieve_docs.recall import index, passages, query, rank
from pensieve_docs.site.search import postings
from pensieve_docs.text import words


def settings_script() -> str:
    settings = {
        "UNSPACED": words.UNSPACED,
        "STOP_WORDS": words.STOP_WORDS.split(),
        "CHINESE_STOP_WORDS": words.CHINESE_STOP_WORDS.split(),
        "EVERYDAY_WORDS": words.EVERYDAY_WORDS.split(),
        "DERIVATIONS": words.DERIVATIONS,
        "SHORTEST_ROOT": words.SHORTEST_ROOT,
        "LONGEST_TERM": words.LONGEST_TERM,
        "SHORTEST_TYPO": query.SHORTEST_TYPO,
        "LONG_WORD": query.LONG_WORD,
        "MAX_CORRECTIONS": query.MAX_CORRECTIONS,
        "PART_SHARE": query.PART_SHARE,
        "CORRECTED_SHARE": query.CORRECTED_SHARE,
        "EVERYDAY_SHARE": query.EVERYDAY_SHARE,
        "IMAGINED_NOTES": query.IMAGINED_NOTES,
        "SATURATION": index.SATURATION,
        "LENGTH_EFFECT": index.LENGTH_EFFECT,
        "LEVEL_SCORES": index.LEVEL_SCORES,
        "TITLE_LEVEL": index.TITLE_LEVEL,
        "TITLE_MENTIONS": index.TITLE_MENTIONS,
        "HEADING_MENTIONS": index.HEADING_MENTIONS,
        "PAIR_BONUS": rank.PAIR_BONUS,
        "DRAFT_SHARE": rank.DRAFT_SHARE,
        "USUAL_PASSAGE_LENGTH": rank.USUAL_PASSAGE_LENGTH,
        "PASSAGE_LENGTH": passages.PASSAGE_LENGTH,
        "PREFIX_LENGTH": postings.PREFIX_LENGTH,
        "FIRST_CODE": postings.FIRST_CODE,
    }
    return "".join(
        f"export const {name} = {json.encode(value).decode()};\n"
        for name, value in settings.items()
    )
