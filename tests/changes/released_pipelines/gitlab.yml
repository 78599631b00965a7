# Written by `pensieve ci`, which rewrites this file unless you edit it (ba69b9203a75eaf3).
# Checks the notes, builds the site and previews, and keeps one comment on each merge request.
# The comment needs PENSIEVE_GITLAB_TOKEN: a project access token (Reporter, scope api), saved as
# a masked, unprotected variable with the environment scope pensieve/*. No build job can read it.

.pensieve-build:
  image: python:3.13
  needs: []
  variables:
    GIT_DEPTH: "0"
    PENSIEVE_SOURCE: "git+https://git.example.test/p.git@1111111111111111111111111111111111111111"
    PENSIEVE_PROJECT_ROOT: "."
  before_script:
    - python -m pip install "$PENSIEVE_SOURCE"

# A fork's merge request is built only in the fork, away from this project's variables.
pensieve-doctor:
  extends: .pensieve-build
  rules:
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID
    - if: $CI_COMMIT_BRANCH == "main"
  script:
    - pensieve doctor --format gitlab --fail-on never > pensieve-quality.json
    - pensieve doctor
  artifacts:
    when: always
    reports:
      codequality: pensieve-quality.json

pensieve-site:
  extends: .pensieve-build
  needs: [pensieve-doctor]
  rules:
    - if: $CI_COMMIT_BRANCH == "main"
  script:
    - pensieve build --out "$CI_PROJECT_DIR/pensieve-site"
  pages:
    publish: pensieve-site
  artifacts:
    paths: [pensieve-site]

# It does not wait for the doctor: a preview also shows why the doctor fails.
pensieve-preview:
  extends: .pensieve-build
  rules:
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID
  script:
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - pensieve preview "$base" --out "$CI_PROJECT_DIR/pensieve-preview"
    - pensieve diff "$base" HEAD --format markdown > pensieve-summary.md
    - echo "$CI_JOB_URL/artifacts/download" > pensieve-download.txt
  artifacts:
    paths: [pensieve-preview, pensieve-summary.md, pensieve-download.txt]
    expire_in: 2 weeks

# Set PENSIEVE_PAGES_PREVIEWS to true only on a plan with parallel Pages deployments: on any other,
# a preview may replace the site. GitLab deletes the deployment when the merge request closes.
pensieve-preview-pages:
  image: alpine:3
  needs: [pensieve-preview]
  rules:
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID && $CI_MERGE_REQUEST_PROJECT_ID == $CI_PROJECT_ID && $PENSIEVE_PAGES_PREVIEWS == "true"
  variables:
    GIT_STRATEGY: none
  before_script: []
  script:
    - echo "${CI_PAGES_URL%/}/pensieve-changes.html" > pensieve-url.txt
  pages:
    publish: pensieve-preview
    path_prefix: mr-$CI_MERGE_REQUEST_IID
    expire_in: 2 weeks
  artifacts:
    paths: [pensieve-preview, pensieve-url.txt]
    expire_in: 2 weeks

.pensieve-comment:
  image: alpine:3
  resource_group: pensieve-comment-$CI_MERGE_REQUEST_IID
  variables:
    GIT_STRATEGY: none
    MARKER: "<!-- pensieve:changes -->"
  before_script:
    - apk add --no-cache curl jq
  script:
    - |
      if [ -z "${PENSIEVE_GITLAB_TOKEN:-}" ]; then
        echo "There is no comment, because the variable PENSIEVE_GITLAB_TOKEN is not set."
        exit 0
      fi
      api() {
        curl --fail --silent --show-error --header "PRIVATE-TOKEN: $PENSIEVE_GITLAB_TOKEN" "$@"
      }
      notes=$CI_API_V4_URL/projects/$CI_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes
      me=$(api "$CI_API_V4_URL/user" | jq .id)
      page=0 id='' count=100
      while [ -z "$id" ] && [ "$count" = 100 ]; do
        page=$((page + 1))
        api "$notes?sort=asc&per_page=100&page=$page" > pensieve-notes.json
        count=$(jq length pensieve-notes.json)
        jq --argjson me "$me" '
          map(select(.author.id == $me and (.body | startswith(env.MARKER)))) | first // {}
        ' pensieve-notes.json > pensieve-note.json
        id=$(jq --raw-output '.id // empty' pensieve-note.json)
      done

      if [ "$CI_ENVIRONMENT_ACTION" = stop ]; then
        if [ -z "$id" ]; then exit 0; fi
        jq --raw-output '.body | split("\n")[3:] | join("\n")' pensieve-note.json > pensieve-summary.md
        lead="This merge request is closed, and its preview has ended."
      else
        if [ -z "$id" ] && grep -qxF '<!-- pensieve:unchanged -->' pensieve-summary.md; then exit 0; fi
        lead="[Download the preview]($(cat pensieve-download.txt)), unzip it,"
        lead="$lead and run \`python -m http.server\` in \`pensieve-preview\`."
        if [ -f pensieve-url.txt ]; then lead="**[Open the preview]($(cat pensieve-url.txt))**"; fi
      fi
      printf '%s\n%s\n\n' "$MARKER" "$lead" | cat - pensieve-summary.md > pensieve-body.md
      if [ -n "$id" ]; then method=PUT notes=$notes/$id; else method=POST; fi
      api --request "$method" --data-urlencode body@pensieve-body.md "$notes" > /dev/null

pensieve-comment:
  extends: .pensieve-comment
  needs:
    - job: pensieve-preview
    - job: pensieve-preview-pages
      optional: true
  rules:
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID && $CI_MERGE_REQUEST_PROJECT_ID == $CI_PROJECT_ID
  environment:
    name: pensieve/mr-$CI_MERGE_REQUEST_IID
    on_stop: pensieve-close

# GitLab starts this job when the merge request is merged or closed.
pensieve-close:
  extends: .pensieve-comment
  needs: []
  rules:
    - if: $CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID && $CI_MERGE_REQUEST_PROJECT_ID == $CI_PROJECT_ID
      when: manual
      allow_failure: true
  environment:
    name: pensieve/mr-$CI_MERGE_REQUEST_IID
    action: stop
