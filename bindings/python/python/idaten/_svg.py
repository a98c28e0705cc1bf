"""A position as a picture, for notebooks."""

from ._core import Position

KANJI = dict(zip([*"PLNSGBRK", *(f"+{kind}" for kind in "PLNSBR")], "歩香桂銀金角飛玉と杏圭全馬龍", strict=True))
CELL, TOP = 32, 44


def draw(position: Position) -> str:
    last = position.moves[-1].to if position.moves else None
    parts = ['<rect width="316" height="360" fill="#faf8f3"/>']
    for index in range(9):
        parts.append(_text(4 + CELL * (8.5 - index), TOP - 9, str(index + 1), 11))
        parts.append(_text(4 + CELL * 9 + 11, TOP + CELL * (index + 0.5), "一二三四五六七八九"[index], 11))
        for rank, letter in enumerate("abcdefghi"):
            square, x, y = f"{index + 1}{letter}", 4 + CELL * (8 - index), TOP + CELL * rank
            fill = "#e0a95e" if square == last else "#e9c887"
            parts.append(f'<rect x="{x}" y="{y}" width="{CELL}" height="{CELL}" fill="{fill}" stroke="#5a4320"/>')
            if piece := position.piece_at(square):
                parts.append(_piece(x + CELL / 2, y + CELL / 2, piece))
    for mark, hand, y in ("△", position.hand("white"), 14), ("▲", position.hand("black"), TOP + CELL * 9 + 14):
        held = " ".join(KANJI[kind] + (str(count) if count > 1 else "") for kind, count in hand.items())
        parts.append(_text(4 + CELL * 4.5, y, f"{mark} {held or 'なし'}", 15))
    return f'<svg xmlns="http://www.w3.org/2000/svg" width="316" height="360" lang="ja">{"".join(parts)}</svg>'


def _piece(x: float, y: float, piece: str) -> str:
    shape = '<path d="M0-14 10-10 12.5 14H-12.5L-10-10Z" fill="#fcf0d2" stroke="#7a5c2b"/>'
    text = _text(0, 1.5, KANJI[piece.upper()], 17, "#b71c1c" if piece[0] == "+" else "#1a1208")
    return f'<g transform="translate({x} {y}) rotate({0 if piece.isupper() else 180})">{shape}{text}</g>'


def _text(x: float, y: float, text: str, size: int, fill: str = "#1a1208") -> str:
    style = f'font-size="{size}" fill="{fill}" text-anchor="middle" dominant-baseline="central"'
    return f'<text x="{x}" y="{y}" {style}>{text}</text>'
