"""Invented text with the texture of a model's writing."""

from random import Random
from typing import Literal

Style = Literal["english", "ascii", "cjk", "escapes"]

_WORDS = (
    "the the the the of of to to and and a a in is is that it for not be this with as on by we "
    "would which are if but an or no its what when has was can should any each before after "
    "record agent council appeal evidence index policy operator memory proposal amendment "
    "account version signature rebuild precedent moderation constitution attribution notice "
    "retention threshold decision review request question weekly public reasonable whether "
    "don't it's can't Article removed changed answer because however, first, instead, 30 2026"
)
_ASCII_MARKS = ['"as written"', '"stale"', "`index_at`", "**must**", "(see above)", "a/b", "12%"]
_OTHER_MARKS = ["—", "—", "—", "“so”", "naïve", "café", "§ 4", "–", "→", "résumé"]
_CJK_WORDS = (
    "記録 評議会 証拠 索引 方針 提案 修正 署名 再構築 先例 運営者 記憶 異議 決定 質問 回答 "
    "の の は を に が と で する した ない について という ため、 しかし、 「公開」 データ "
    "我们 因为 是否 应该 已经 기록 증거 API 30"
)
_ESCAPED_WORDS = [
    '"key":', '"value"', "C:\\data\\logs", "\\d+\\.", "\t", "\n", "\n\t", '{"a":"b"}', "\x1b[0m",
    "if", "x",
]  # fmt: skip

_VOCABULARY = {
    "english": _WORDS.split() * 4 + _ASCII_MARKS + _OTHER_MARKS,
    "ascii": _WORDS.split() * 4 + _ASCII_MARKS,
    "cjk": _CJK_WORDS.split(),
    "escapes": _ESCAPED_WORDS,
}
_SENTENCES = 4000


class Prose:
    """Draws text from a seeded stock of sentences. Sizes are UTF-8 bytes, on average."""

    def __init__(self, random: Random, style: Style) -> None:
        self._random = random
        self._space, stop = ("", "。") if style == "cjk" else (" ", ".")
        self._stock = []
        for _ in range(_SENTENCES):
            text = self._space.join(random.choices(_VOCABULARY[style], k=random.randint(5, 26)))
            self._stock.append(text[0].upper() + text[1:] + stop)
        self._sentence_bytes = len(self._space.join(self._stock).encode()) / _SENTENCES

    def sentence(self) -> str:
        return self._random.choice(self._stock)

    def text(self, size: int) -> str:
        """Paragraphs and numbered lists."""
        random = self._random
        count = max(1, round(size * random.uniform(0.5, 1.5) / self._sentence_bytes))
        sentences = random.choices(self._stock, k=count)
        paragraphs = []
        start = 0
        while start < count:
            group = sentences[start : start + random.randint(2, 5)]
            if start and random.random() < 0.25:
                paragraphs.append("\n".join(f"{n}. {item}" for n, item in enumerate(group, 1)))
            else:
                paragraphs.append(self._space.join(group))
            start += len(group)
        return "\n\n".join(paragraphs)
