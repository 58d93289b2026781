def check(results):
    encoder, decoder = results["change_of_bank"].values()
    assert encoder > 0.1 and decoder < 1e-4
    (first, later), (_, shuffled) = results["drift"].values()
    assert first > 2 * later and later > 1.2 * shuffled
    best_answers = [max(row, key=row.get) for row in results["example_scores"].values()]
    assert best_answers == ["oil", "profit"]
    opec, tariffs = (name.lower() for name in results["new_documents"].values())
    assert "oil" in opec and "oil" not in tariffs
    topic, keywords, off_topic, both = results["nmi_by_prompt"].values()
    assert off_topic < min(topic, keywords, both) - 0.05
    decoder, encoder, _, whole_story, generative = results["nmi"].values()
    assert generative > max(decoder + 0.15, encoder + 0.15, 0.5) and abs(encoder - decoder) < 0.08
    assert whole_story > generative - 0.07
    shares = results["with_earnings"]
    assert shares["acq"] > 0.5 > max(shares["money-fx"], shares["trade"])
    five, twenty, eighty = results["nmi_by_queries"].values()
    assert (twenty - five) / 15 > (eighty - twenty) / 60 > 0
