setup() {
  cp -R "$BATS_TEST_DIRNAME/../../samples" "$BATS_TEST_TMPDIR"
  cd "$BATS_TEST_TMPDIR/samples"
  rm -rf ./*/build
}

@test "the language workflow gives the table back" {
  make -s -C languages
  grep -q '^008,2,.*,es,' languages/build/reviews.csv
}

@test "the three classic workflows run" {
  make -s -C en-nl
  make -s -C origins | grep '"hypothetical","prediction":"greek"'
  make -s -C shots
  [ "$(wc -l < shots/build/answers.csv)" -eq 21 ]
}

@test "the CI gate passes, and fails on a stray paragraph" {
  make -s -C ci-gate
  printf '\nNobody has translated this part of the manual yet.\n' >> ci-gate/docs/de/einrichten.md
  run make -s -C ci-gate translations
  [ "$status" -ne 0 ]
  [[ "$output" == *"einrichten.md:15: en, not de"* ]]
}

@test "the nightly job promotes only a model that passes" {
  make -s -C nightly
  make -s -C nightly
  cp nightly/build/live.jsonl live
  awk -F, -v OFS=, 'NR > 1 { $7 = int(NR / 2) % 2 } 1' shots/shots.csv > spoilt.csv
  run make -s -C nightly DATA=../spoilt.csv
  [[ "$output" == *"gate failed"* ]]
  cmp live nightly/build/live.jsonl
}

@test "a producer that is killed outright replaces no model" {
  make -s -C shots build/model.jsonl
  cp shots/build/model.jsonl good
  mkdir bin
  printf '#!/bin/sh\n"%s" "$@" | head -n 100\nkill -9 $$\n' "$(command -v featurize)" > bin/featurize
  chmod +x bin/featurize
  run env PATH="$PWD/bin:$PATH" make -s -B -C shots build/model.jsonl
  [ "$status" -ne 0 ]
  cmp good shots/build/model.jsonl
  [ "$(ls -A shots/build)" = model.jsonl ]
}
