"""Recall's word lists and weights, handed to the browser so that each has one definition."""

from msgspec import json

from pensieve_docs.recall import levels, passages, query, rank, spelling
from pensieve_docs.site.search import postings
from pensieve_docs.text import word_lists, words


def settings_script() -> str:
    settings = {
        "UNSPACED": words.UNSPACED,
        "STOP_WORDS": word_lists.STOP_WORDS.split(),
        "CHINESE_STOP_WORDS": word_lists.CHINESE_STOP_WORDS.split(),
        "EVERYDAY_WORDS": word_lists.EVERYDAY_WORDS.split(),
        "DERIVATIONS": words.DERIVATIONS,
        "SHORTEST_ROOT": words.SHORTEST_ROOT,
        "LONGEST_TERM": words.LONGEST_TERM,
        "SHORTEST_TYPO": spelling.SHORTEST_TYPO,
        "LONG_WORD": spelling.LONG_WORD,
        "MAX_CORRECTIONS": query.MAX_CORRECTIONS,
        "PART_SHARE": query.PART_SHARE,
        "CORRECTED_SHARE": query.CORRECTED_SHARE,
        "EVERYDAY_SHARE": query.EVERYDAY_SHARE,
        "IMAGINED_NOTES": query.IMAGINED_NOTES,
        "SATURATION": levels.SATURATION,
        "LENGTH_EFFECT": levels.LENGTH_EFFECT,
        "LEVEL_SCORES": levels.LEVEL_SCORES,
        "TITLE_LEVEL": levels.TITLE_LEVEL,
        "TITLE_MENTIONS": levels.TITLE_MENTIONS,
        "HEADING_MENTIONS": levels.HEADING_MENTIONS,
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
