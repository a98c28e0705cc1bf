### What the commands say.
plain = { $text }
error = error: { $cause }

## analyse

analyse-title = { $name }: { $count } moves
analyse-title-ended = { $name }: { $count } moves, { $outcome }
analyse-counts = { $player }: blunders { $blunders }, mistakes { $mistakes }, inaccuracies { $inaccuracies }, missed mates { $mates }
analyse-graph = Black's win rate: { $graph }
analyse-end = At the end: { $score }, { $percent }% for Black. { $line }
analyse-columns = Move  Played        Fault                Win rate   Score for Black    Better
analyse-declaration = a declaration
analyse-no-player = no game has a player named { $name }

## mate

mate-cost = { $finding } ({ $nodes } nodes, { $seconds } s)
mate-composed = solving by composers' rules, without futile interpositions
mate-totals = { $count } problems in { $seconds } s: { $mates } mate, { $none } no mate, { $undecided } undecided, { $bad } bad
mate-check-totals = { $sound } sound, { $unsound } unsound, { $undecided } undecided
mate-checked = { $soundness }, { $finding }
mate-kept = { $path } is kept, since it holds more than was decided this time. --force replaces it
mate-unread = { $bad } of the { $count } positions could not be read
mate-interrupted = interrupted, with { $left } problems left

## console

console-welcome = Type a move, `play black` for a game, or `help`.
console-not-saved = Not saved: { $line }
console-saved = Saved { $path }
console-plays = { $name } plays { $move }
console-state = { $state }.
console-legal-moves = { $count } legal moves
console-thinking = thinking
console-analysis = depth { $depth }, { $nodes } nodes, { $seconds } s; scores for Black
console-no-undo = there is no move to take back
console-no-redo = there is no later move
console-no-stdin = standard input is for commands here
console-no-declaration = a declaration would not win here
console-game-over = the game is over: { $outcome }
console-engines-turn = it is the engine's turn
console-bad-extension = the name must end in .kif, .ki2, .csa, .jkf, .bod, .sfen or .usi
console-several-games = { $name } holds { $games } games, and only one is here: save it under another name
console-exists = { $name } exists; `save!` replaces it
console-takes-nothing = { $word } takes nothing after it
console-no-handicap = there is no such handicap; `handicaps` lists them
console-load-what = load takes a file or a position
console-save-what = save takes a file
console-play-what = play takes your side: black or white
console-not-a-number = expected a whole number, not { $text }
console-not-a-move = { $text } is not a move or a command; try help
console-moves-nothing = { $move } is illegal: it moves no piece
console-illegal = { $text } is illegal: { $cause }
console-no-such-piece = { $text }: no { $piece } can make that move
console-ambiguous = { $text }: it is ambiguous: the piece could come from { $origins }

## doctor

doctor-measuring = measuring for a few seconds, on all cores
doctor-ok = ok
doctor-warning = warning
doctor-problem = PROBLEM
doctor-totals = problems: { $problems }, warnings: { $warnings }
doctor-would-lose = as it is set up, the engine would lose games
topic-network = network
topic-tier = vector tier
topic-memory = memory
topic-threads = threads
topic-settings = settings
topic-speed-up = speed-up
topic-huge-pages = huge pages
topic-book = book
topic-lateness = lateness
found-threads = { $asked } on { $cores } cores
found-speed-up = { $ratio } times one thread: { $all } nodes a second against { $single }
found-memory = hash { $hash } MiB, { $free } MiB still free
found-memory-unknown = hash { $hash } MiB, the system does not say what is free
found-no-huge-pages = not used on this system
found-huge-pages = { $percent }% of the hash
found-no-book = none
found-lateness = a move came up to { $late } ms late under load; the margin on 1 s is { $margin } ms
advice-network = Correct EvalDir or EvalFile, or choose a network with idaten net use.
advice-unset-simd = Unset IDATEN_SIMD.
advice-memory = Close other programs, or lower Threads and USI_Hash.
advice-numa = Set NumaPolicy to auto.
advice-option-file = Correct that file.
advice-best-tier = Unset IDATEN_SIMD: this CPU runs { $tier }.
advice-debug-build = This is a slow debug build: build with --release.
advice-fewer-threads = Set Threads to { $cores }: threads that wait for a core are weak, and move late.
advice-thread-limit = The system refused that many threads: raise its limit.
advice-more-threads = Set Threads to { $cores }, unless other programs need the rest.
advice-speed-up = The threads do not get a core each: close other programs, and check power saving and CPU quotas.
advice-lower-hash = Lower USI_Hash
advice-hash-at-most = Set USI_Hash to { $most } or less
advice-no-room = { $lower }: there is no room for { $asked } MiB.
advice-may-swap = { $lower }: the system may swap, or kill the engine.
advice-more-hash = Set USI_Hash to { $better }: a long move would fill this table.
advice-huge-pages = They make the search faster. As root, write madvise to /sys/kernel/mm/transparent_hugepage/enabled; if it is set already, memory is fragmented, and a restart helps.
advice-material = Leave EvalFile empty: counting pieces loses to any network.
advice-flawed-network = Run idaten net check, and get the network again.
advice-stronger-network = The networks that entrants use are far stronger: see idaten net list.
advice-scale = Set FV_SCALE to 0: scores are shown at { $ratio } times their usual size.
advice-book = Correct BookDir and BookFile, or set BookFile to no_book.
advice-silent-book = It gave no move in the start position: check the Book options, and try idaten book probe.
advice-more-margin = Set NetworkDelay2 to { $margin } or more, or free some cores.
advice-less-margin = Lower NetworkDelay and NetworkDelay2: they take time from each move.
advice-limits = Set NodesLimit and DepthLimit to 0: they stop the search with time to spare.
advice-level = Set SkillLevel to { $level } and Strength to { $strength }.
advice-multi-pv = Set MultiPV to 1: the other lines take time from the move.
advice-resign = Raise ResignValue: it resigns games that can still be won.
advice-log = Correct DebugLogFile: its folder is not there.
advice-slow-mover = Set SlowMover near 100: it spreads time badly.
advice-rule = Most events use CSARule27: check EnteringKingRule.

## The console's help

console-help =
    Type a move in any notation: 7g7f, 8h2b+, P*5e, +7776FU, ７六歩, 76歩, 同銀.

      moves                      list the legal moves
      undo [N], redo [N]         step back or forward; against the engine, a whole turn
      goto N                     go to move N of the main line; 0 is the start
      board, flip                show the board; turn it round
      record, sfen               show the moves so far; the position as text

      new [HANDICAP]             start a game; `handicaps` lists them
      load POSITION              a record file, an SFEN or a USI position line
      save FILE                  as .kif, .kifu, .ki2, .csa, .jkf, .bod, .sfen or .usi; `save!` replaces a file

      play black|white           take that side against the engine, from here
      study                      move for both sides again
      go                         have the engine make one move
      level N                    the engine's strength, from 0 (random) to 20 (full)
      time SECONDS               the most that it thinks about a move
      resign, declare            end the game

      analyse [LINES] [SECONDS]  watch the best lines: 3 for 10 s unless told. Ctrl-C stops
      hint                       the best line, after a second
      mate [SECONDS]             look for a mate by checks: 10 s unless told
      set NAME VALUE             set any USI option
      help, quit
