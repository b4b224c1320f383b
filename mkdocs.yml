site_name: geneweft
theme: readthedocs
use_directory_urls: false
hooks: [scripts/reference_hook.py]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}
            docstring_section_style: list
            show_source: false
            show_root_heading: true
            show_root_full_path: false
            separate_signature: true
            show_labels: false
            filters: ["!^_"]
            heading_level: 3
validation:
  omitted_files: warn
  anchors: warn
nav:
  - index.md
  - Start:
      - tutorial.md
      - recipes.md
      - switching.md
      - cluster3.md
  - Data:
      - formats.md
      - arrays.md
      - preprocessing.md
      - design.md
      - samples.md
  - Studies:
      - experiments.md
      - modules.md
      - subtypes.md
  - Results:
      - report.md
      - output.md
  - Meaning:
      - enrichment.md
      - gsea.md
      - regulation.md
  - Classic methods:
      - methods.md
      - validation.md
      - prediction.md
      - classics.md
  - Scale:
      - scale.md
      - many-machines.md
      - benchmarks.md
  - Code:
      - reference.md
      - architecture.md
