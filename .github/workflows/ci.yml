name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Let bubblewrap create user namespaces
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
  # These two run the README's commands as they are written.
  macos:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: make run
      - run: make test
  windows:
    strategy:
      matrix:
        shell: [powershell, cmd]
    runs-on: windows-latest
    timeout-minutes: 45
    defaults:
      run:
        shell: ${{ matrix.shell }}
    steps:
      - uses: actions/checkout@v4
      # `py` is the image's own, as a student's would be. A step each, or a failure would go unseen.
      - run: py -m venv .venv
      - run: .venv\Scripts\pip install .
      - run: .venv\Scripts\compmath run 313
      - run: .venv\Scripts\pip install ".[test]"
      - run: .venv\Scripts\pytest -n auto
  # To publish: Settings → Pages → Source: GitHub Actions, and the repository variable PUBLISH_SITE=true.
  pages:
    if: github.event_name == 'push' && vars.PUBLISH_SITE == 'true'
    needs: ci
    runs-on: ubuntu-latest
    timeout-minutes: 30
    concurrency: pages
    permissions:
      contents: read
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: make site
      - name: Refuse a site that can only be read, and leave out the build's state
        run: ls -d site/runtime-* && rm -r site/.compmath-site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site
      - id: deploy
        uses: actions/deploy-pages@v4
