### What the commands say.
plain = { $text }
error = エラー: { $cause }

## analyse

analyse-title = { $name }: { $count }手
analyse-title-ended = { $name }: { $count }手、{ $outcome }
analyse-counts = { $player }: 大悪手 { $blunders }、悪手 { $mistakes }、疑問手 { $inaccuracies }、詰み逃し { $mates }
analyse-graph = 先手の勝率: { $graph }
analyse-end = 最終局面: { $score }、先手の勝率 { $percent }%。{ $line }
analyse-columns = 手数  指し手        判定                 勝率       先手の評価値       最善手順
analyse-declaration = 入玉宣言
analyse-no-player = { $name } という対局者の棋譜がありません

## mate

mate-cost = { $finding }（{ $nodes }ノード、{ $seconds }秒）
mate-composed = 詰将棋の規則で解きます（無駄合は数えません）
mate-totals = { $count }問、{ $seconds }秒: 詰み { $mates }、不詰 { $none }、未確定 { $undecided }、読めない局面 { $bad }
mate-check-totals = 完全作 { $sound }、不完全作 { $unsound }、未確定 { $undecided }
mate-checked = { $soundness }、{ $finding }
mate-kept = { $path } には今回より確かな結果があるため、上書きしません（--force で上書き）
mate-unread = { $count }局面のうち{ $bad }局面を読めませんでした
mate-interrupted = 中断しました。残りは{ $left }問です

## console

console-welcome = 指し手を入力してください。対局は `play 先手`、使い方は `help` です。
console-not-saved = 未保存: { $line }
console-saved = { $path } に保存しました
console-plays = { $name } の指し手: { $move }
console-state = { $state }。
console-legal-moves = 合法手は{ $count }通り
console-thinking = 考慮中
console-analysis = 深さ { $depth }、{ $nodes }ノード、{ $seconds }秒。評価値は先手から見た値
console-no-undo = 戻せる手がありません
console-no-redo = この先の手はありません
console-no-stdin = ここでは標準入力はコマンド用です
console-no-declaration = この局面では宣言勝ちになりません
console-game-over = 終局しています: { $outcome }
console-engines-turn = エンジンの手番です
console-bad-extension = 拡張子は .kif、.ki2、.csa、.jkf、.bod、.sfen、.usi のいずれかにしてください
console-several-games = { $name } には{ $games }局の棋譜があります。別の名前で保存してください
console-exists = { $name } は既にあります。上書きするには `save!` を使います
console-takes-nothing = { $word } に引数はありません
console-no-handicap = その手合割はありません。`handicaps` で一覧を表示します
console-load-what = load にはファイルか局面を指定します
console-save-what = save にはファイル名を指定します
console-play-what = play には自分の手番（先手か後手）を指定します
console-not-a-number = { $text } は整数ではありません
console-not-a-move = { $text } は指し手でもコマンドでもありません。使い方は help で表示します
console-moves-nothing = { $move } は指せません: 動かす駒がありません
console-illegal = { $text } は指せません: { $cause }
console-no-such-piece = { $text }: その手を指せる{ $kanji }がありません
console-ambiguous = { $text }: どの駒か決まりません（{ $origins }）。左、右、上、引、寄などを付けてください

## doctor

doctor-measuring = すべてのコアで数秒間測定します
doctor-ok = 良好
doctor-warning = 注意
doctor-problem = 問題
doctor-totals = 問題 { $problems }件、注意 { $warnings }件
doctor-would-lose = この設定のままでは対局で負けるおそれがあります
topic-network = 評価関数
topic-tier = 命令セット
topic-memory = メモリ
topic-threads = スレッド
topic-settings = 設定
topic-speed-up = 並列効率
topic-huge-pages = ラージページ
topic-book = 定跡
topic-lateness = 応答の遅れ
found-threads = { $cores }コアで{ $asked }スレッド
found-speed-up = 1スレッドの{ $ratio }倍（毎秒{ $all }ノード、1スレッドでは{ $single }）
found-memory = ハッシュ { $hash } MiB、空き { $free } MiB
found-memory-unknown = ハッシュ { $hash } MiB、空き容量は不明
found-no-huge-pages = このシステムでは使いません
found-huge-pages = ハッシュの{ $percent }%
found-no-book = なし
found-lateness = 負荷をかけると最大{ $late } ms遅れました。秒読み1秒での余裕は{ $margin } msです
advice-network = EvalDir か EvalFile を直すか、idaten net use で評価関数を選んでください。
advice-unset-simd = 環境変数 IDATEN_SIMD を外してください。
advice-memory = ほかのプログラムを終了するか、Threads と USI_Hash を下げてください。
advice-numa = NumaPolicy を auto にしてください。
advice-option-file = そのファイルを直してください。
advice-best-tier = IDATEN_SIMD を外してください。このCPUでは { $tier } が使えます。
advice-debug-build = 遅いデバッグ版です。--release を付けてビルドしてください。
advice-fewer-threads = Threads を{ $cores }にしてください。コア数より多いと弱くなり、着手も遅れます。
advice-thread-limit = その数のスレッドを作れませんでした。システムの上限を上げてください。
advice-more-threads = ほかに使う予定がなければ、Threads を{ $cores }にしてください。
advice-speed-up = 各スレッドにコアが行き渡っていません。ほかのプログラムを終了し、省電力設定とCPUの割り当てを確認してください。
advice-lower-hash = USI_Hash を下げてください
advice-hash-at-most = USI_Hash を{ $most }以下にしてください
advice-no-room = { $lower }。{ $asked } MiBを確保できません。
advice-may-swap = { $lower }。スワップや強制終了のおそれがあります。
advice-more-hash = USI_Hash を{ $better }にしてください。長考すると置換表があふれます。
advice-huge-pages = 使うと探索が速くなります。root で /sys/kernel/mm/transparent_hugepage/enabled に madvise と書いてください。設定済みならメモリの断片化なので、再起動で直ります。
advice-material = EvalFile を空にしてください。駒得だけの評価ではどの評価関数にも勝てません。
advice-flawed-network = idaten net check で確認し、評価関数を入手し直してください。
advice-stronger-network = 大会で使われる評価関数のほうがずっと強力です。idaten net list をご覧ください。
advice-scale = FV_SCALE を0にしてください。評価値が通常の{ $ratio }倍で表示されています。
advice-book = BookDir と BookFile を直すか、BookFile を no_book にしてください。
advice-silent-book = 初期局面で定跡手が出ません。定跡のオプションを確認し、idaten book probe を試してください。
advice-more-margin = NetworkDelay2 を{ $margin }以上にするか、コアを空けてください。
advice-less-margin = NetworkDelay と NetworkDelay2 を下げてください。毎手の思考時間が削られています。
advice-limits = NodesLimit と DepthLimit を0にしてください。時間を残したまま探索が止まります。
advice-level = SkillLevel を{ $level }、Strength を{ $strength }にしてください。
advice-multi-pv = MultiPV を1にしてください。ほかの候補手に時間を取られます。
advice-resign = ResignValue を上げてください。まだ勝てる将棋を投了してしまいます。
advice-log = DebugLogFile を直してください。そのフォルダがありません。
advice-slow-mover = SlowMover を100前後にしてください。時間配分が偏ります。
advice-rule = 多くの大会は CSARule27 です。EnteringKingRule を確認してください。

## The console's help

console-help =
    指し手はどの表記でも入力できます: 7g7f、8h2b+、P*5e、+7776FU、７六歩、76歩、同銀。

      moves                      合法手の一覧
      undo [N], redo [N]         戻る、進む。対局中は自分の手番まで
      goto N                     本譜のN手目へ。0は開始局面
      board, flip                盤面を表示、反転
      record, sfen               ここまでの棋譜、局面の文字列

      new [手合割]               新しい対局。手合割の一覧は `handicaps`
      load 局面                  棋譜ファイル、SFEN、USIのposition行を読み込む
      save ファイル              .kif、.kifu、.ki2、.csa、.jkf、.bod、.sfen、.usi で保存。上書きは `save!`

      play 先手|後手             この局面から、その側を持ってエンジンと対局
      study                      両方の側を自分で動かす
      go                         エンジンに一手指させる
      level N                    エンジンの強さ。0（ランダム）から20（全力）
      time 秒                    一手の最大思考時間
      resign, declare            投了、入玉宣言

      analyse [候補数] [秒]      検討。省略すると3候補を10秒。Ctrl-Cで中止
      hint                       1秒読んだ最善手順
      mate [秒]                  詰み探索。省略すると10秒
      set 名前 値                USIオプションの設定
      help, quit                 使い方、終了
