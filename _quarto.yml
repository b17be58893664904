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
          - nbs/08_ensembles/07_regression.ipynb
          - nbs/08_ensembles/08_classification.ipynb
          - nbs/08_ensembles/09_choosing.ipynb
          - nbs/14_guides/03_map.ipynb
      - section: Case studies
        contents:
          - nbs/14_guides/05_case_ozone.ipynb
          - nbs/14_guides/06_case_cement.ipynb
          - nbs/14_guides/07_case_jobs.ipynb
      - section: Sorting methods
        contents:
          - nbs/06_sorting/05_combinatorial.ipynb
          - nbs/06_sorting/04_multistage.ipynb
          - nbs/06_sorting/02_exhaustive.ipynb
          - nbs/06_sorting/03_selection.ipynb
      - section: Networks
        contents:
          - nbs/07_networks/03_multilayered.ipynb
          - nbs/07_networks/04_relaxational.ipynb
          - nbs/07_networks/05_recurrent.ipynb
          - nbs/07_networks/06_active_neurons.ipynb
          - nbs/07_networks/00_neurons.ipynb
          - nbs/07_networks/01_growth.ipynb
          - nbs/07_networks/09_pair_choice.ipynb
          - nbs/07_networks/02_pair_layers.ipynb
          - nbs/07_networks/10_active_growth.ipynb
      - section: Past the limits
        contents:
          - nbs/06_sorting/01_pruning.ipynb
          - nbs/06_sorting/06_elimination.ipynb
          - nbs/06_sorting/07_evolutionary.ipynb
          - nbs/06_sorting/00_shards.ipynb
          - nbs/04_engine/02_chunks.ipynb
          - nbs/07_networks/07_hybrid.ipynb
          - nbs/07_networks/08_fuzzy.ipynb
      - section: Laws
        contents:
          - nbs/09_laws/00_noise.ipynb
          - nbs/09_laws/03_finder.ipynb
          - nbs/09_laws/01_balance.ipynb
          - nbs/09_laws/04_power_laws.ipynb
          - nbs/09_laws/08_products.ipynb
          - nbs/09_laws/09_product_search.ipynb
          - nbs/09_laws/02_misfit.ipynb
          - nbs/09_laws/07_dynamics.ipynb
          - nbs/09_laws/06_differences.ipynb
          - nbs/09_laws/10_rates.ipynb
          - nbs/09_laws/11_simulation.ipynb
          - nbs/09_laws/05_processes.ipynb
      - section: Recognition
        contents:
          - nbs/10_recognition/02_clustering.ipynb
          - nbs/10_recognition/00_trees.ipynb
          - nbs/10_recognition/01_units.ipynb
          - nbs/10_recognition/03_perceptron.ipynb
          - nbs/10_recognition/05_pair_probabilities.ipynb
          - nbs/10_recognition/04_events.ipynb
      - section: Forecasting
        contents:
          - nbs/11_forecasting/03_stepwise.ipynb
          - nbs/11_forecasting/04_harmonic.ipynb
          - nbs/11_forecasting/05_two_level.ipynb
          - nbs/11_forecasting/06_transitions.ipynb
          - nbs/11_forecasting/07_analogues.ipynb
          - nbs/11_forecasting/08_clusters.ipynb
          - nbs/11_forecasting/09_many.ipynb
          - nbs/11_forecasting/01_smoothing.ipynb
          - nbs/11_forecasting/02_templates.ipynb
          - nbs/11_forecasting/00_interface.ipynb
          - nbs/01_data/09_timelines.ipynb
          - nbs/01_data/10_calendars.ipynb
          - nbs/01_data/11_histories.ipynb
          - nbs/01_data/12_habits.ipynb
      - section: Systems
        contents:
          - nbs/12_systems/01_osa.ipynb
          - nbs/12_systems/00_vector.ipynb
          - nbs/12_systems/03_fields.ipynb
          - nbs/12_systems/02_stencils.ipynb
          - nbs/13_control/01_normative.ipynb
          - nbs/13_control/00_plans.ipynb
          - nbs/13_control/02_predictive.ipynb
      - section: Ensembles
        contents:
          - nbs/04_engine/10_averaging.ipynb
          - nbs/04_engine/14_blocks.ipynb
          - nbs/08_ensembles/00_design.ipynb
          - nbs/08_ensembles/01_screening.ipynb
          - nbs/08_ensembles/02_distilling.ipynb
          - nbs/08_ensembles/03_blending.ipynb
          - nbs/08_ensembles/04_outliers.ipynb
          - nbs/08_ensembles/05_intervals.ipynb
          - nbs/08_ensembles/06_interface.ipynb
      - section: Guides
        contents:
          - nbs/14_guides/04_migrating.ipynb
          - nbs/14_guides/00_reference.ipynb
          - nbs/14_guides/01_benchmarks.ipynb
          - nbs/14_guides/02_contributing.ipynb
      - section: The parts of a method
        contents:
          - nbs/03_terms/00_bases.ipynb
          - nbs/03_terms/01_signals.ipynb
          - nbs/03_terms/02_curves.ipynb
          - nbs/04_engine/06_splits.ipynb
          - nbs/04_engine/07_criteria.ipynb
          - nbs/04_engine/05_projection.ipynb
          - nbs/04_engine/04_solving.ipynb
          - nbs/04_engine/03_grams.ipynb
          - nbs/04_engine/09_forward.ipynb
          - nbs/02_formula/04_scaling.ipynb
          - nbs/01_data/06_levels.ipynb
          - nbs/03_terms/03_lags.ipynb
          - nbs/04_engine/12_origins.ipynb
          - nbs/04_engine/11_equations.ipynb
      - section: Using a model
        contents:
          - nbs/02_formula/03_formulas.ipynb
          - nbs/02_formula/02_exports.ipynb
          - nbs/05_estimators/00_plots.ipynb
          - nbs/05_estimators/03_saving.ipynb
          - nbs/05_estimators/02_migration.ipynb
          - nbs/01_data/00_datasets.ipynb
      - section: Inside
        contents:
          - nbs/01_data/01_inputs.ipynb
          - nbs/01_data/02_categories.ipynb
          - nbs/01_data/08_times.ipynb
          - nbs/01_data/07_tags.ipynb
          - nbs/01_data/04_slips.ipynb
          - nbs/01_data/03_copies.ipynb
          - nbs/02_formula/05_floors.ipynb
          - nbs/01_data/05_sampling.ipynb
          - nbs/02_formula/00_expressions.ipynb
          - nbs/02_formula/01_tape.ipynb
          - nbs/04_engine/01_moments.ipynb
          - nbs/04_engine/08_objective.ipynb
          - nbs/04_engine/13_minimising.ipynb
          - nbs/05_estimators/01_base.ipynb
          - nbs/04_engine/00_work.ipynb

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
