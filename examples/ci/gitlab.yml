# Judges in four shards, and merges them into one result. Copy to .gitlab-ci.yml, set the
# variable MINOS_REPOSITORY to the git URL of minos, and name your own program.
default:
  image: rust:latest

stages: [install, judge, report]

install:
  stage: install
  script:
    - cargo install --locked --git "$MINOS_REPOSITORY" --root tools minos-judge
  artifacts:
    paths: [tools/bin/minos]

judge:
  stage: judge
  parallel: 4
  script:
    # Exit 1 is a verdict, which the merge reports. Exit 2 is a broken set-up, and stops here.
    - >-
      tools/bin/minos judge solution.py --shard "$CI_NODE_INDEX/$CI_NODE_TOTAL"
      --report "json=shard-$CI_NODE_INDEX.json" || [ $? = 1 ]
  artifacts:
    paths: ["shard-*.json"]

report:
  stage: report
  script:
    - tools/bin/minos report shard-*.json --report junit=junit.xml --report html=report.html
  artifacts:
    when: always
    paths: [report.html]
    reports:
      junit: junit.xml
