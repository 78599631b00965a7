# Checks the notes, builds the site and previews, and keeps one comment on each merge request.
# The comment needs PENSIEVE_GITLAB_TOKEN, a token with the role Reporter and the scope api: a
# project access token or, on the Free plan of gitlab.com, a service account's. Save it as a masked,
# unprotected variable with the environment scope pensieve/*, so that no build job can read it.
# Without it there is no comment, and the merge request links to the summary as an artifact.
# There is no rule on paths: a change to code alone can break a guard or outdate a note.

# Your defaults and global variables are for your own jobs: a cache would add files for the guards
# to match. Only the runner's tags apply here, and the variables under Settings > CI/CD.
.pensieve-build:
  image: python:3.13
  inherit:
    default: [tags]
    variables: false
  needs: []
  variables:
    GIT_DEPTH: "0"
<% if submodules %>
    GIT_SUBMODULE_STRATEGY: recursive
<% endif %>
    PENSIEVE_SOURCE: <{ source | quoted }>
    PENSIEVE_PROJECT_ROOT: <{ project | quoted }>
<% if data_root %>
    PENSIEVE_DATA_ROOT: <{ data_root | quoted }>
<% endif %>
  before_script:
    - python -m pip install "<{ requirement }>"

<% set main = "$CI_COMMIT_BRANCH == " ~ (branch | quoted) %>
<% set own = "$CI_MERGE_REQUEST_IID && $CI_MERGE_REQUEST_SOURCE_PROJECT_ID == $CI_PROJECT_ID" %>
# A fork's merge request is built only in the fork, away from this project's variables.
pensieve-doctor:
  extends: .pensieve-build
  rules:
    - if: <{ own }>
    - if: <{ main }>
  # An artifact must lie in the work tree, where a guard could match it, so it goes there last.
  script:
    - pensieve doctor --format gitlab --fail-on never > .git/pensieve-quality.json
    - pensieve doctor
  after_script:
    - mv .git/pensieve-quality.json .
  artifacts:
    when: always
    reports:
      codequality: pensieve-quality.json

pensieve-site:
  extends: .pensieve-build
  needs:
    - job: pensieve-doctor
      artifacts: false
  rules:
    - if: <{ main }>
  script:
    - pensieve build --out "$CI_PROJECT_DIR/pensieve-site"
<% if publish %>
  pages:
    publish: pensieve-site
<% endif %>
  artifacts:
    paths: [pensieve-site]

# It does not wait for the doctor: a preview also shows why the doctor fails.
pensieve-preview:
  extends: .pensieve-build
  rules:
    - if: <{ own }>
  script:
    - base=${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}
    - pensieve diff "$base" HEAD --format markdown > .git/pensieve-summary.md
    - pensieve preview "$base" --out "$CI_PROJECT_DIR/pensieve-preview"
    - mv .git/pensieve-summary.md .
    - echo "$CI_JOB_URL/artifacts/download" > pensieve-download.txt
  artifacts:
    expose_as: Knowledge changes
    paths: [pensieve-preview/, pensieve-summary.md, pensieve-download.txt]
    expire_in: 2 weeks

<% set inside = own ~ " && $CI_MERGE_REQUEST_PROJECT_ID == $CI_PROJECT_ID" %>
<% if publish %>
# Set PENSIEVE_PAGES_PREVIEWS to true only on a plan with parallel Pages deployments: on any other,
# a preview may replace the site. GitLab deletes the deployment when the merge request closes.
pensieve-preview-pages:
  image: alpine:3
  inherit:
    default: [tags]
    variables: [PENSIEVE_PAGES_PREVIEWS]
  needs: [pensieve-preview]
  rules:
    - if: <{ inside }> && $PENSIEVE_PAGES_PREVIEWS == "true"
  variables:
    GIT_STRATEGY: none
  before_script: []
  script:
    - echo "${CI_PAGES_URL%/}/<{ entry_page }>" > pensieve-url.txt
  pages:
    publish: pensieve-preview
    path_prefix: mr-$CI_MERGE_REQUEST_IID
    expire_in: 2 weeks
  artifacts:
    paths: [pensieve-preview, pensieve-url.txt]
    expire_in: 2 weeks

<% endif %>
.pensieve-comment:
  image: alpine:3
  inherit:
    default: [tags]
    variables: false
  resource_group: pensieve-comment-$CI_MERGE_REQUEST_IID
  variables:
    GIT_STRATEGY: none
    MARKER: <{ marker | quoted }>
  before_script:
    - apk add --no-cache curl jq
  script:
    - |
      if [ -z "${PENSIEVE_GITLAB_TOKEN:-}" ]; then
        echo "There is no comment, because the variable PENSIEVE_GITLAB_TOKEN is not set."
        echo "The merge request links to the summary, under Knowledge changes."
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
        if [ -z "$id" ] && grep -qxF '<{ unchanged }>' pensieve-summary.md; then exit 0; fi
        lead="[Download the preview]($(cat pensieve-download.txt)), unzip it,"
        lead="$lead and run \`python -m http.server\` in \`pensieve-preview\`."
<% if publish %>
        if [ -f pensieve-url.txt ]; then lead="**[Open the preview]($(cat pensieve-url.txt))**"; fi
<% endif %>
      fi
      printf '%s\n%s\n\n' "$MARKER" "$lead" | cat - pensieve-summary.md > pensieve-body.md
      if [ -n "$id" ]; then method=PUT notes=$notes/$id; else method=POST; fi
      api --request "$method" --data-urlencode body@pensieve-body.md "$notes" > /dev/null

pensieve-comment:
  extends: .pensieve-comment
  needs:
    - job: pensieve-preview
<% if publish %>
    - job: pensieve-preview-pages
      optional: true
<% endif %>
  rules:
    - if: <{ inside }>
  environment:
    name: pensieve/mr-$CI_MERGE_REQUEST_IID
    on_stop: pensieve-close

# GitLab starts this job when the merge request is merged or closed.
pensieve-close:
  extends: .pensieve-comment
  needs: []
  rules:
    - if: <{ inside }>
      when: manual
      allow_failure: true
  environment:
    name: pensieve/mr-$CI_MERGE_REQUEST_IID
    action: stop
