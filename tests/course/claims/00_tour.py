def check(results):
    nmi = {method: row["NMI"] for method, row in results["scores"].items()}
    counts, tf_idf, words, generative, k_means, gemini, consensus, default = nmi.values()
    assert min(tf_idf, words, generative, consensus) > max(0.6, counts + 0.25)
    assert min(k_means, gemini, default) > max(tf_idf, words) > generative - 0.03
    assert default > max(0.75, max(nmi.values()) - 0.03)
    opec, takeover = (" ".join(row.values()).lower() for row in results["new_documents"].values())
    assert opec.count("oil") >= 2 and "oil" not in takeover
    written, shuffled = results["nmi_by_word_order"].values()
    assert written == shuffled and results["purity_of_finer_clusters"] > 0.75
