# __main__.py names the folders, which differ between a checkout and an installed package.
site_name: Kernel density and firing rates
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
exclude_docs: screenshot.png
theme:
  name: null
  custom_dir: theme
plugins: []
hooks:
  - hooks.py
nav:
  - Gallery: index.md
  - Tasks:
      - One sample: one-sample.md
      - Groups, with subjects: groups.md
      - A cell's response: cell-response.md
      - A whole recording: recording.md
      - A class: teaching.md
  - Methods:
      - Bandwidths and bands: methods.md
      - Adaptive bandwidth: adaptive.md
      - The blend: blend.md
      - Peaks: peaks.md
      - Comparing groups: comparison.md
      - Responses: response.md
      - Populations: population.md
      - Tuning: tuning.md
      - Circles: circles.md
      - Detection limits: detection-limits.md
      - 2-D and the classifier: multivariate.md
      - Lessons: lessons.md
  - Reference:
      - The page: page.md
      - Roles and questions: roles.md
      - Reading data: reading.md
      - Recording files: recording-files.md
      - Exports and links: exports.md
      - Command line: command-line.md
      - Python API: api.md
      - Hosting and privacy: hosting.md
      - Benchmarks: benchmarks.md
  - For contributors:
      - Architecture: architecture.md
      - Development: development.md
