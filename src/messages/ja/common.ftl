### The terms of the game, for the terminal and the pages. A page of `idaten analyse` only fills in variables, so use no selectors.
other-language = English
black = 先手
white = 後手
to-move = { $side }の手番
to-move-in-check = { $side }の手番（王手）

## Outcomes

outcome-win = { $how }で{ $winner }の勝ち
outcome-draw = { $how }で引き分け
outcome-plain-draw = 引き分け
outcome-none = { $how }のため勝敗なし
ending-mate = 詰み
ending-repetition = 千日手
ending-perpetual-check = 連続王手の千日手
ending-try = トライルール
ending-move-limit = 手数制限
ending-resignation = 投了
ending-time = 時間切れ
ending-foul = 反則
ending-declaration = 入玉宣言
ending-forfeit = 不戦
ending-disconnection = 接続切れ
ending-adjudication = 判定
ending-impasse = 持将棋
ending-draw = 引き分け
ending-interrupted = 中断
ending-sealed = 封じ手
ending-no-mate = 不詰
ending-takeback = 待った
ending-error = エラー

## Illegal moves

violation-no-piece = そのマスに手番側の駒がありません
violation-not-in-hand = その持駒がありません
violation-unreachable = その駒はそのマスへ動けません
violation-occupied = 移動先に駒があります
violation-cannot-promote = そこでは成れません
violation-dead-piece = 行き所のない駒になります
violation-two-pawns = 二歩になります
violation-pawn-drop-mate = 打ち歩詰めになります
violation-king-in-check = 自玉に王手がかかったままになります

## Mate problems

mate-exact = { $plies }手詰
mate-within = { $plies }手以内の詰み（最短かどうかは未確定）
mate-none = 不詰
mate-undecided = 未確定
hand-filled = 玉方の持駒は残り全部とします
soundness-sound = 完全作
soundness-unsound = 不完全作
soundness-undecided = 完全性は未確定
finding-at = { $ply }手目 { $kind }
finding-no-mate = 不詰
finding-leftover = 駒余り
finding-cook = 余詰
finding-shorter-mate = 早詰
finding-move-order = 手順前後
finding-longer-defence = 変長
finding-last-move = 最終手余詰
finding-promotion = 成・不成非限定
finding-distance = 場所非限定
finding-detour = 迂回手順
finding-equal-defence = 変同
finding-interposition = 合駒非限定
finding-undecided = 未確定

## Reviews

mark-inaccuracy = 疑問手
mark-mistake = 悪手
mark-blunder = 大悪手
missed-mate = { $plies }手詰の見逃し
review-game = 対局
review-moves-count = { $count }手
review-start = 開始局面
review-first = 最初へ
review-back = 一手戻る
review-forward = 一手進む
review-last = 最後へ
review-flip = 反転
review-wins-in = { $winner }の勝ち（{ $plies }手）
review-has-won = { $winner }の勝ち
review-depth = 深さ { $depth }
review-better = 代わりに
review-best = 最善手順
review-other = 次善
review-variation = 変化
review-return = 本譜に戻る
review-graph = 先手の勝率。クリックでその局面へ移動します。
review-faults = 悪手（損の大きい順）
review-no-faults = 見つかりませんでした。
review-moves = 棋譜
board = 盤面
board-square = { $square } { $piece }
board-empty = 空き
board-hand = { $side }の持駒 { $piece } { $count }枚
board-promote = 成る
board-keep = 不成

## One player's games

player-title = { $name }：{ $games }局 { $wins }勝 { $losses }敗
player-phase = 局面
player-moves = 手数
player-lost = 失った勝率
player-share = 割合
player-faults = 悪手の数
phase-opening = 序盤
phase-middle-game = 中盤
phase-endgame = 終盤
phase-missed-mates = 詰み逃し
player-problems = 解き直す局面（損の大きい順）
