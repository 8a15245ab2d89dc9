//! Lets a binary that links the prebuilt DuckDB find it again from any directory.

fn main() {
    println!("cargo::rerun-if-env-changed=DUCKDB_LIB_DIR");
    if let (Ok(library), Err(_)) = (
        std::env::var("DUCKDB_LIB_DIR"),
        std::env::var("CARGO_FEATURE_BUNDLED"),
    ) {
        println!("cargo::rustc-link-arg=-Wl,-rpath,{library}");
    }
}
