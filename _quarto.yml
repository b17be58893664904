project:
  type: website
  output-dir: _site
  post-render: tools/offline.py
  render: ["nbs/**/*.ipynb"]

website:
  title: gmdh_nb
  page-navigation: true
  search: true
  sidebar:
    style: docked
    collapse-level: 1
    contents:
      - nbs/index.ipynb
      - section: Start here
        contents:
          - nbs/04_modelling/03_regression.ipynb
          - nbs/04_modelling/04_classification.ipynb
          - nbs/04_modelling/05_choosing.ipynb
          - nbs/08_guides/03_map.ipynb
      - section: Case studies
        contents:
          - nbs/08_guides/05_case_ozone.ipynb
          - nbs/08_guides/06_case_cement.ipynb
          - nbs/08_guides/07_case_jobs.ipynb
      - section: Sorting methods
        contents:
          - nbs/02_sorting/02_combinatorial.ipynb
          - nbs/02_sorting/03_multistage.ipynb
          - nbs/02_sorting/01_exhaustive.ipynb
          - nbs/02_sorting/00_selection.ipynb
      - section: Networks
        contents:
          - nbs/03_networks/03_multilayered.ipynb
          - nbs/03_networks/04_relaxational.ipynb
          - nbs/03_networks/05_recurrent.ipynb
          - nbs/03_networks/06_active_neurons.ipynb
          - nbs/03_networks/00_neurons.ipynb
          - nbs/03_networks/01_growth.ipynb
          - nbs/03_networks/02_pair_layers.ipynb
      - section: Past the limits
        contents:
          - nbs/02_sorting/06_pruning.ipynb
          - nbs/02_sorting/07_elimination.ipynb
          - nbs/02_sorting/08_evolutionary.ipynb
          - nbs/02_sorting/05_shards.ipynb
          - nbs/01_core/19_chunks.ipynb
          - nbs/03_networks/07_hybrid.ipynb
          - nbs/03_networks/08_fuzzy.ipynb
      - section: Laws
        contents:
          - nbs/04_modelling/06_noise.ipynb
          - nbs/04_modelling/08_laws.ipynb
          - nbs/04_modelling/07_balance.ipynb
          - nbs/04_modelling/09_power_laws.ipynb
          - nbs/04_modelling/15_misfit.ipynb
          - nbs/04_modelling/12_dynamics.ipynb
          - nbs/04_modelling/11_differences.ipynb
          - nbs/04_modelling/10_processes.ipynb
      - section: Recognition
        contents:
          - nbs/05_recognition/02_clustering.ipynb
          - nbs/05_recognition/00_trees.ipynb
          - nbs/05_recognition/01_units.ipynb
          - nbs/05_recognition/03_perceptron.ipynb
          - nbs/05_recognition/05_pair_probabilities.ipynb
          - nbs/05_recognition/04_events.ipynb
      - section: Forecasting
        contents:
          - nbs/06_forecasting/04_stepwise.ipynb
          - nbs/06_forecasting/05_harmonic.ipynb
          - nbs/06_forecasting/06_two_level.ipynb
          - nbs/06_forecasting/07_transitions.ipynb
          - nbs/06_forecasting/08_analogues.ipynb
          - nbs/06_forecasting/09_clusters.ipynb
          - nbs/06_forecasting/10_many.ipynb
          - nbs/06_forecasting/02_smoothing.ipynb
          - nbs/06_forecasting/03_templates.ipynb
          - nbs/06_forecasting/01_interface.ipynb
          - nbs/06_forecasting/00_timelines.ipynb
          - nbs/06_forecasting/11_calendars.ipynb
          - nbs/06_forecasting/12_histories.ipynb
          - nbs/06_forecasting/13_habits.ipynb
      - section: Systems
        contents:
          - nbs/07_systems/01_osa.ipynb
          - nbs/07_systems/00_vector.ipynb
          - nbs/07_systems/03_fields.ipynb
          - nbs/07_systems/02_stencils.ipynb
          - nbs/07_systems/05_normative.ipynb
          - nbs/07_systems/04_plans.ipynb
          - nbs/07_systems/06_control.ipynb
      - section: Ensembles
        contents:
          - nbs/04_modelling/00_averaging.ipynb
          - nbs/04_modelling/01_preparation.ipynb
          - nbs/04_modelling/02_blending.ipynb
          - nbs/04_modelling/14_blocks.ipynb
          - nbs/04_modelling/13_outliers.ipynb
      - section: Guides
        contents:
          - nbs/08_guides/04_migrating.ipynb
          - nbs/08_guides/00_reference.ipynb
          - nbs/08_guides/01_benchmarks.ipynb
          - nbs/08_guides/02_contributing.ipynb
      - section: The parts of a method
        contents:
          - nbs/01_core/06_bases.ipynb
          - nbs/01_core/07_splits.ipynb
          - nbs/01_core/11_criteria.ipynb
          - nbs/01_core/10_projection.ipynb
          - nbs/01_core/17_levels.ipynb
          - nbs/01_core/18_lags.ipynb
          - nbs/02_sorting/04_equations.ipynb
      - section: Using a model
        contents:
          - nbs/01_core/05_formulas.ipynb
          - nbs/01_core/04_exports.ipynb
          - nbs/01_core/13_plots.ipynb
          - nbs/01_core/02_saving.ipynb
          - nbs/01_core/00_datasets.ipynb
      - section: Inside
        contents:
          - nbs/01_core/01_inputs.ipynb
          - nbs/01_core/16_categories.ipynb
          - nbs/01_core/25_times.ipynb
          - nbs/01_core/21_slips.ipynb
          - nbs/01_core/20_copies.ipynb
          - nbs/01_core/23_floors.ipynb
          - nbs/01_core/24_sampling.ipynb
          - nbs/01_core/03_expressions.ipynb
          - nbs/01_core/15_tape.ipynb
          - nbs/01_core/09_moments.ipynb
          - nbs/01_core/12_objective.ipynb
          - nbs/01_core/22_minimising.ipynb
          - nbs/01_core/14_estimators.ipynb
          - nbs/01_core/08_work.ipynb

execute:
  enabled: false # pages show the notebooks' stored outputs

format:
  html:
    theme: default # the themes with web fonts need a network
    css: nbs/styles.css
    toc: true
    html-math-method: mathml
    code-overflow: wrap
    grid:
      body-width: 940px
