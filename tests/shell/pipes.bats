setup() {
  set -o pipefail
  SAMPLES="$BATS_TEST_DIRNAME/../../samples"
  cd "$BATS_TEST_TMPDIR"
}

@test "featurize | predict names languages, a line for a line" {
  printf 'Wo ist der Bahnhof?\n\nmerci beaucoup' | featurize | predict --fields prediction > out
  [ "$(tr -d '\n' < out)" = '{"prediction":"de"}{"prediction":null}{"prediction":"fr"}' ]
}

@test "each command is also a subcommand" {
  tellapart featurize --labelled "$SAMPLES/en-nl/train.dat" | tellapart train-markov -o model
  tellapart featurize --labelled "$SAMPLES/en-nl/test.dat" | tellapart predict -m model | tellapart evaluate --min accuracy=1
}

@test "head ends the pipe quietly" {
  run bash -o pipefail -c '(yes "some words" || true) | featurize | predict | head -n 1'
  [ "$status" -eq 0 ]
  [ "${#lines[@]}" -eq 1 ]
}

@test "a line is answered while the pipe stays open" {
  mkfifo in out
  featurize < in | predict > out &
  exec 7> in 8< out
  echo 'dank je wel' >&7
  read -r -t 60 answer <&8
  exec 7>&-
  wait $!
  [[ "$answer" == *'"prediction":"nl"'* ]]
}

@test "the C locale changes nothing" {
  cp "$SAMPLES/comments.txt" 'één.txt'
  featurize --unit line 'één.txt' | predict > usual
  LC_ALL=C featurize --unit line 'één.txt' | LC_ALL=C predict | cmp - usual
}

@test "raw text gets a message that names featurize" {
  for command in predict train-tree train-ada train-markov; do
    run "$command" "$SAMPLES/comments.txt"
    [ "$status" -eq 2 ]
    [[ "$output" == *"comments.txt, line 1"*featurize* ]]
  done
}

@test "skip-bad names and counts bad lines, and a blank line is none" {
  printf '{"text":"hello there"}\n\noops\n{"other":1}\n{"text":"bonjour"}' > rows
  predict --skip-bad rows > out 2> errors
  [ "$(wc -l < out)" -eq 2 ]
  [[ "$(cat errors)" == *"rows, line 3"*"rows, line 4"*"skipped 2 bad lines" ]]
}

@test "a failure upstream trains nothing, replaces nothing and passes no gate" {
  { cat "$SAMPLES/en-nl/train.dat"; echo 'no label here'; } > half
  for input in half missing; do
    for rest in 'train-markov --skip-bad -o kept' 'predict --skip-bad -o kept' 'predict | evaluate --skip-bad --min accuracy=0 -o kept'; do
      echo good > kept
      run bash -c "featurize --labelled $input | $rest"
      [ "$status" -eq 2 ]
      [ "$(cat kept)" = good ]
    done
  done
}

@test "a wrong call is status 2" {
  for call in 'featurize --format xml' 'featurize --encoding klingon' 'train-ada --rounds 0' 'predict -m nothing' 'train-markov --order 99' 'train-tree -o no/such/folder'; do
    run $call < /dev/null
    [ "$status" -eq 2 ]
    [[ "$output" != *Traceback* ]]
  done
}
