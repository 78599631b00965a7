site_name: Pensieve Docs
docs_dir: .pensieve
plugins: [pensieve]
