name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  archive:
    strategy:
      matrix:
        include:
          - { os: ubuntu-24.04, name: linux-x86_64, container: "rust:1-bookworm" }
          - { os: ubuntu-24.04-arm, name: linux-aarch64, container: "rust:1-bookworm" }
          - { os: windows-2025, name: windows-x86_64, suffix: .exe, flags: -C target-feature=+crt-static }
          - { os: macos-15, name: macos-aarch64 }
          - { os: macos-15-intel, name: macos-x86_64 }
    runs-on: ${{ matrix.os }}
    # The runners' own glibc would keep the programs from older systems.
    container: ${{ matrix.container }}
    defaults:
      run:
        shell: bash
    env:
      ARCHIVE: idaten-${{ github.ref_name }}-${{ matrix.name }}
      SUFFIX: ${{ matrix.suffix }}
      RUSTFLAGS: ${{ matrix.flags }}
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update
        if: ${{ !matrix.container }}
      - run: cargo build --release --locked -p idaten-lab
      - run: rustup component add llvm-tools
      - run: tools/pgo.sh target/release/idaten
      - name: Gather the files
        run: |
          mkdir -p "$ARCHIVE/completions"
          cp -r README*.md CHANGELOG.md LICENSE-* docs "$ARCHIVE"
          for program in idaten idaten-lab; do
            cp "target/release/$program$SUFFIX" "$ARCHIVE"
            for shell in bash fish powershell zsh; do
              "$ARCHIVE/$program" completions "$shell" > "$ARCHIVE/completions/$program.$shell"
            done
          done
      - name: Play a pair of games with them
        run: |
          cd "$ARCHIVE"
          ./idaten-lab match -engine nodes=2000 -engine nodes=1000 -each "cmd=./idaten$SUFFIX" -rounds 1
      - name: Pack
        run: |
          if [ -n "$SUFFIX" ]; then 7z a "$ARCHIVE.zip" "$ARCHIVE"; else tar czf "$ARCHIVE.tar.gz" "$ARCHIVE"; fi
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: |
            idaten-*.zip
            idaten-*.tar.gz

  wheel:
    strategy:
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15, macos-15-intel]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: PyO3/maturin-action@v1
        with:
          rust-toolchain: stable
          manylinux: 2_28
          args: --release --locked --manifest-path bindings/python/Cargo.toml --out wheels
      - run: pip install wheels/*.whl pytest && pytest bindings/python/tests --ignore bindings/python/tests/test_cshogi.py
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.os }}
          path: wheels/*.whl

  web:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: rustup update stable --no-self-update && rustup target add wasm32-unknown-unknown
      - run: npm ci && npm run build && npm pack && zip -r "idaten-$GITHUB_REF_NAME-site.zip" site
        working-directory: bindings/web
      - uses: actions/upload-artifact@v7
        with:
          name: web
          path: bindings/web/idaten-*

  publish:
    needs: [archive, wheel, web]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum idaten-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft idaten-* SHA256SUMS
        env:
          GH_TOKEN: ${{ github.token }}
