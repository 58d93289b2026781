# ---
# jupyter:
#   jupytext:
#     formats: ipynb,py:percent
#     notebook_metadata_filter: kernelspec,jupytext,-jupytext.text_representation.jupytext_version
#     text_representation:
#       extension: .py
#       format_name: percent
#       format_version: '1.3'
#   kernelspec:
#     display_name: Python 3
#     language: python
#     name: python3
# ---

# %% [markdown]
# # The scoreboard
#
# Every method of the course and three peers, each at one set of defaults: how good are they, and how
# slow? There are three boards: topics in English, topics in other languages, and questions. The two
# slowest methods meet the rest on smaller samples of the first.
#
# ```sh
# infoclust run reproductions/scoreboard -p scale full
# infoclust run reproductions/scoreboard -p scale full -p dataset mine.csv -p n_documents 20000
# infoclust run reproductions/scoreboard -p methods '["kl", "best", "mine.py:cluster"]'
# ```
#
# The last command adds a method of your own: a function `cluster(texts, n_clusters, seed)` in the
# file `mine.py`, which returns a label for each text. The quick scale takes about a minute, on 120
# Reuters stories. UMAP, BERTopic and EVoC take part if they are installed, and then need about three
# minutes more to compile.
#
# | Parameter | What it changes |
# |:--|:--|
# | `methods`, `n_documents`, `seeds`, `seed` | every board |
# | `boards` | which boards run at full scale |
# | `dataset`, `text_column`, `label_column` | they replace all the boards by one, on your data |
# | `question` | it makes that one board a board of questions |

# %% tags=["parameters"]
scale = "quick"  # or "full"
dataset = None  # a name, a labelled file, or a list
text_column = None
label_column = "label"
question = None  # what the labels of `dataset` answer, such as "Is the customer pleased?"
seeds = None  # how many, or a list; None is 2 on the full boards, else 3, and 1 for slow methods
seed = 0  # draws the samples
n_documents = None  # the most from each corpus; None is 120 when quick, and else the board's size
methods = None  # a list of the names below, or of "FILE.py:FUNCTION"; None is all
boards = None  # a list of "topics", "slow", "languages" and "questions"; None is all

# %% tags=["verdicts"]
import logging

from infoclust import plots
from infoclust.studies.boards import choose_boards, choose_methods, run_board, show_board
from infoclust.studies.contestants import MINILM, NAMES, QUESTION, SLOW, TF_IDF
from infoclust.studies.data import choose_datasets
from infoclust.studies.estimates import average_of_sample
from infoclust.studies.study import Study
from infoclust.studies.tables import Tables
from infoclust.studies.verdicts import OURS, Verdicts

plots.use_style()
study = Study(scale, seeds, quick_seeds=3, full_seeds=3 if dataset else 2)
slow_seeds = study.seeds[:1] if seeds is None else study.seeds
tables = Tables()

# %% [markdown]
# ## The claims
#
# These claims are the course's, and not a paper's. Scores are in per cent, as mean ± standard
# deviation over seeds. An *effect* is the gap in NMI between two methods, averaged over the corpora of
# a board. Its 95% interval comes from how much that gap differs between the corpora, or between the
# seeds if there is only one corpus. A claim holds if the whole interval is past the *bar*, and is
# inconclusive if the interval includes the bar.
# [How claims are judged](../../docs/reproductions.md#how-claims-are-judged) has the details.

# %% tags=["verdicts"]
verdicts = Verdicts(study)

# %% [markdown]
# ## The set-up
#
# | Method | What it does |
# |:--|:--|
# | `"TF-IDF + k-means"` | k-means with ten restarts, on the words that this package counts |
# | `"kl"`, `"fast"`, `"consensus"` | `cluster_documents` with that method; these read words only |
# | `"MiniLM + k-means"` | k-means with ten restarts, on sentence embeddings |
# | `"UMAP + k-means"` | the same, after UMAP with BERTopic's settings |
# | `"BERTopic"` | its own pipeline on those embeddings, with its topics merged down to the true number |
# | `"EVoC"` | its own pipeline on those embeddings, asked for about the true number |
# | `"gemini"`, `"best"` | `cluster_documents` with that method, on those embeddings; `"best"` also reads the words |
# | `"generative"` | generative clustering with flan-t5-small |
# | `"question"` | `cluster_documents(by=...)` with flan-t5-base. No other method is told the question |
#
# - **This package was tuned on most of these corpora, and the peers were not.** `"best"` was tuned on
#   all but switchboard, syn and the Spanish sib. Its other methods for topics were tuned on reuters8,
#   r2, r5, agnews, 20newsgroups, switchboard and stackoverflow, and `"question"` on its whole board.
#   Expect a smaller lead on your own data.
# - **flan-t5 was trained on AG News, on TREC and on several sets of sentiment.** That flatters
#   `"generative"` on agnews, and `"question"` on trec and reviews:sentiment.
# - Each method is told the true number of classes, and labels play no other part until the scoring.
#   BERTopic and EVoC are built to choose that number themselves, and may miss it here; the
#   [benchmarks](../../docs/benchmarks.md#topics) compare them that way. Their outliers join the nearest
#   cluster. Where the classes are small, BERTopic's least cluster size and EVoC's `min_samples` are
#   lowered to half the mean size of a class.
# - All the methods that read embeddings get the same ones. The model is all-MiniLM-L6-v2 for English,
#   and paraphrase-multilingual-MiniLM-L12-v2 otherwise.
# - Each corpus is cut to one random sample, and the seeds change only a method's own random choices.
#   The sizes were set by the running time. Methods that count words gain more from a larger corpus
#   than pretrained models do.
# - Seconds run from texts to labels, with the models loaded, and are those of the fastest seed. They
#   include the embedding for every method that needs it. The published run used **one core of a shared
#   machine**, an AMD EPYC with AVX2 and no bfloat16, while other programs ran on the other core. Read a
#   factor of two as noise.

# %%
logging.getLogger("infoclust").setLevel("ERROR")  # or it announces each corpus's languages
COMMON = ["reuters8", "r2", "r5", "agnews", "20newsgroups", "stackoverflow"]
TOPICS = [*COMMON, "switchboard", "banking77", "dbpedia", "biomedical", "googlenews"]
TOPICS += ["clinc", "clinc:domain", "reviews", "sib:eng_Latn"]
LANGUAGES = ["gnad", "sib:deu_Latn", "sib:spa_Latn", "sib:rus_Cyrl", "sib:zho_Hans", "sib:hin_Deva"]
LANGUAGES += ["sib:jpn_Jpan", "sib:arb_Arab", "sib:eng_Latn+deu_Latn+spa_Latn"]
QUESTIONS = {
    "reviews:sentiment": "What is the sentiment of this text?",
    "reviews": "What kind of thing is being reviewed?",
    "emotion": "What emotion does the writer express?",
    "trec": "What kind of thing would the answer be?",
    "syn:language": "What language is this text written in?",
    "syn:style": "What is the writing style or genre of this text?",
    "syn:topic": "What is the topic of this text?",
}
# Each board's corpora, the most documents from each, and the methods that it leaves out.
BOARDS = {
    "topics": (TOPICS, 1000, SLOW),
    "slow": (COMMON, 400, [QUESTION]),
    "languages": (LANGUAGES, 1000, SLOW),
    "questions": (list(QUESTIONS), 400, ["kl", "fast", "gemini", "consensus", "generative"]),
}
reading = {"texts": True, "text_column": text_column, "label_column": label_column}
if question and not dataset:
    raise ValueError("question needs a dataset, whose labels are the answers.")
if question:
    BOARDS = {"questions": (dataset, study.pick(120, 400), [])}
elif dataset or not study.is_full:
    BOARDS = {"topics": (dataset or "reuters8", study.pick(120, 1500), [QUESTION])}
    if not dataset:
        reading |= {"classes": ["acq", "crude", "earn", "trade"], "balanced": True}

entrants = choose_boards(boards, {b: BOARDS[b][2] for b in BOARDS}, choose_methods(methods))
for board, entered in entrants.items():
    print(f"{board}: {', '.join(entered)}")


def play(board):
    """Run a board, and show its tables and the picture of quality against time."""
    if board not in entrants:
        print("This board is not part of this run.")
        return
    sources, size, _ = BOARDS[board]
    corpora = choose_datasets(sources, **reading, n_samples=n_documents or size, random_state=seed)
    asked = {name: question or QUESTIONS.get(name) for name in corpora}
    runs = run_board(study, corpora, entrants[board], slow_seeds, asked)
    overall = show_board(tables, board, runs, corpora)
    ax = plots.plot_trade_off(overall["seconds"], overall["NMI"])
    ax.set(xlabel="mean seconds for a corpus", ylabel="mean NMI")
    plots.show(
        "A scatter plot of each method's mean NMI against its seconds, on a logarithmic axis. "
        f"The highest is {overall['NMI'].idxmax()}, and the fastest {overall['seconds'].idxmin()}."
    )


# %% [markdown]
# ## Topics in English
#
# Each board shows its corpora, the NMI and the seconds on each, and the means over the corpora. If a
# method missed the true number of clusters, another table says how many it found. In the
# picture, a method on the grey steps is better than every faster one.

# %%
play("topics")

# %% [markdown]
# ### With the slow methods
#
# `"generative"` and `"consensus"` run with one seed, on smaller samples of six of those corpora. The
# other methods run again on the same samples. Compare scores only within a board: a smaller sample
# changes the NMI of every method.

# %%
play("slow")

# %% [markdown]
# ## Topics in other languages
#
# gnad holds German news articles. The other corpora are translations of the same sentences, so they
# are not independent tests, and this board's intervals are too narrow to speak for other kinds of
# text. In the last corpus, the sentences are in English, German and Spanish by turns.

# %%
play("languages")

# %% [markdown]
# ## Questions
#
# Here the classes are the answers to a question, and often not the topics. The other methods show
# what you get if you cannot ask. The three syn tasks share their texts, as do the two on reviews.

# %%
play("questions")

# %% [markdown]
# ## The verdicts
#
# This cell reads nothing but the tables above. *The best other method* is the one with the highest
# mean NMI on that board. It is chosen after the fact, which favours it a little.

# %% tags=["verdicts"]
TITLES = {
    "topics": "Topics",
    "slow": "Smaller samples",
    "languages": "Other languages",
    "questions": "Questions",
}
CONTESTS = {  # None stands for the best other method
    "topics": [
        ("best", None),
        ("best", MINILM),
        ("gemini", MINILM),
        ("kl", TF_IDF),
        ("fast", "kl"),
    ],
    "slow": [("generative", MINILM), ("consensus", TF_IDF), ("consensus", "kl")],
    "languages": [("best", None), ("best", MINILM)],
    "questions": [(QUESTION, None)],
}
if "slow" not in tables and any(method in tables.get("topics", {}) for method in SLOW):
    CONTESTS["topics"] += CONTESTS["slow"]

for board in (board for board in TITLES if board in tables):
    means = {method: row["NMI"] for method, row in tables[board].items()}
    table = "quality" if board == "topics" else f"{board}_quality"
    nmi = tables.estimates(table, len(study.seeds))
    own = [(method, None) for method in means if method not in NAMES]
    for method, rival in own + CONTESTS[board]:
        others = means.keys() - {method}
        other = rival or max(sorted(others), key=means.get, default=None)
        ran = {method, other} <= means.keys()
        verdicts.add(
            f"{TITLES[board]}: {method} beats {rival or 'the best other method'}",
            "yours" if (method, rival) in own else OURS,
            {name: nmi[m, name] - nmi[other, name] for m, name in nmi if ran and m == method},
            note=f"The best other method is {other}" if ran and not rival else "",
            combine=average_of_sample,
        )
verdicts.record(tables)

# %% [markdown]
# ## Conclusion
#
# This describes the published run, at full scale with the default parameters.
#
# - **For topics in English, `"best"` has the highest NMI on most corpora**, and takes about as long as
#   the other methods that embed the texts, because the embedding is most of the work. It was tuned on
#   nearly all of these corpora. It loses to BERTopic on reuters8, to EVoC on r2, and to several
#   methods on r5.
# - **Without a model, `"kl"` and `"fast"` clearly beat TF-IDF with k-means.** They are more than ten
#   times as fast as an embedding and about ten points worse. On the short sentences of sib, in any
#   language, they are far worse.
# - **The slow methods do not clearly repay their time.** `"generative"` is level with `"best"` on its
#   board only because of r2, and takes over ten times as long. `"consensus"` is no better
#   than `"kl"` on so few documents.
# - **In other languages, the methods that embed the texts lie close together.** The lead of `"best"`
#   over the next one is within the noise.
# - **A question finds what an embedding ignores:** sentiment, emotion, the kind of answer and the
#   language. It is worse than an embedding where the classes are topics, and no method finds the
#   style. These tasks differ so much that the verdict on their mean is inconclusive.
# - **This setting does not suit BERTopic.** It often finds too few clusters, above all on the smaller
#   samples, and like UMAP with k-means it fails on r2. It is built for larger corpora, and to choose the
#   number itself.
