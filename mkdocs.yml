site_name: Pensieve Docs
docs_dir: .pensieve
exclude_docs: "*"
plugins: [pensieve]
