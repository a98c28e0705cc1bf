### The terms of the game, for the terminal and the pages. A page of `idaten analyse` only fills in variables, so use no selectors.
other-language = 日本語
black = Black
white = White
to-move = { $side } to move
to-move-in-check = { $side } to move, in check

## Outcomes

outcome-win = { $winner } wins { $how }
outcome-draw = Drawn { $how }
outcome-plain-draw = Drawn
outcome-none = No result { $how }
ending-mate = by mate
ending-repetition = by repetition
ending-perpetual-check = by perpetual check
ending-try = by the try rule
ending-move-limit = at the move limit
ending-resignation = by resignation
ending-time = on time
ending-foul = by a foul
ending-declaration = by declaration
ending-forfeit = by forfeit
ending-disconnection = by disconnection
ending-adjudication = by adjudication
ending-impasse = by impasse
ending-draw = in a drawn game
ending-interrupted = after an interruption
ending-sealed = after a sealed move
ending-no-mate = for lack of a mate
ending-takeback = after a takeback
ending-error = after an error

## Illegal moves

violation-no-piece = the side to move has no piece on that square
violation-not-in-hand = the side to move has no such piece in hand
violation-unreachable = the piece cannot reach that square
violation-occupied = the destination is occupied
violation-cannot-promote = the piece cannot promote there
violation-dead-piece = the piece would have no move
violation-two-pawns = it puts two pawns on a file
violation-pawn-drop-mate = it mates by a pawn drop
violation-king-in-check = it leaves the king in check

## Mate problems

mate-exact = mate in { $plies }
mate-within = mate within { $plies }, which may not be the shortest
mate-none = no mate
mate-undecided = undecided
hand-filled = the defender holds all the remaining pieces
soundness-sound = sound
soundness-unsound = unsound
soundness-undecided = soundness undecided
finding-at = move { $ply }, { $kind }
finding-no-mate = no mate
finding-leftover = a piece is left in hand
finding-cook = cook
finding-shorter-mate = shorter mate
finding-move-order = cook by move order
finding-longer-defence = longer defence
finding-last-move = last-move alternative
finding-promotion = free choice of promotion
finding-distance = free choice of distance
finding-detour = detour
finding-equal-defence = equal defence
finding-interposition = free choice of interposition
finding-undecided = undecided

## Reviews

mark-inaccuracy = inaccuracy
mark-mistake = mistake
mark-blunder = blunder
missed-mate = missed mate in { $plies }
review-game = Game
review-moves-count = { $count } moves
review-start = Start
review-first = Start
review-back = Previous move
review-forward = Next move
review-last = End
review-flip = Flip
review-wins-in = { $winner } wins in { $plies }
review-has-won = { $winner } has won
review-depth = depth { $depth }
review-better = Better was
review-best = Best now
review-other = Or
review-variation = Variation
review-return = Back to the game
review-graph = Black's win rate. Click to go to a move.
review-faults = Mistakes, worst first
review-no-faults = None found.
review-moves = Moves
board = Board
board-square = { $square }, { $piece }
board-empty = empty
board-hand = { $side }, in hand: { $piece }, { $count }
board-promote = Promote
board-keep = Do not promote

## One player's games

player-title = { $name }: { $games } played, { $wins } won, { $losses } lost
player-phase = Phase
player-moves = Moves
player-lost = Points lost
player-share = Share
player-faults = Faults
phase-opening = Opening
phase-middle-game = Middle game
phase-endgame = Endgame
phase-missed-mates = Missed mates
player-problems = Positions to try again, worst first
