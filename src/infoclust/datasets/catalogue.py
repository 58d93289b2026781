"""Each data set's name, its reader, and its description with credit and terms."""

from collections.abc import Callable
from functools import partial
from typing import Any

from infoclust.datasets import number_readers as numbers
from infoclust.datasets import text_readers as texts

_REUTERS = (
    "From Reuters-21578, labelled by Reuters and Carnegie Group staff and distributed by "
    "D. Lewis; for research use."
)
_CLINC = "4,500 requests to an assistant, {}. Larson et al. (2019); CC BY 3.0."
_REVIEWS = (
    "3,000 sentences from reviews on Amazon, IMDb and Yelp, by {}. Kotzias et al. (2015); "
    "UCI Machine Learning Repository, which asks for a citation."
)
_SIB_LANGUAGES = {
    "eng_Latn": "English",
    "deu_Latn": "German",
    "spa_Latn": "Spanish",
    "rus_Cyrl": "Russian",
    "zho_Hans": "Chinese",
    "hin_Deva": "Hindi",
    "jpn_Jpan": "Japanese",
    "arb_Arab": "Arabic",
    "eng_Latn+deu_Latn+spa_Latn": "English, German and Spanish by turns",
}
CATALOGUE: dict[str, tuple[Callable[[], tuple[Any, Any]], str]] = {
    "reuters8": (
        partial(texts.orange_text, "reuters-r8"),
        "7,674 news stories from 1987 on 8 topics of very unequal size, reduced to lower-case "
        f"letters by A. Cardoso-Cachopo. {_REUTERS}",
    ),
    "20newsgroups": (
        partial(texts.orange_text, "20newsgroups"),
        "18,821 posts to 20 newsgroups, collected by K. Lang and reduced to lower-case letters by "
        "A. Cardoso-Cachopo. No licence is stated; the posts belong to their writers.",
    ),
    "r2": (
        partial(texts.reuters, "r2"),
        f"6,397 news stories on 2 topics, as prepared by Du and Tanaka-Ishii (2025). {_REUTERS}",
    ),
    "r5": (
        partial(texts.reuters, "r5"),
        f"8,194 news stories on 5 topics, as prepared by Du and Tanaka-Ishii (2025). {_REUTERS}",
    ),
    "agnews": (
        texts.agnews,
        "The 7,600 test stories of AG News (127,600 in all), title and description, on 4 topics. "
        "Collected by A. Gulli, prepared by Zhang, Zhao and LeCun (2015); non-commercial use.",
    ),
    "stackoverflow": (
        texts.stackoverflow,
        "20,000 question titles under 20 tags, which the askers chose. Prepared by Xu et al. "
        "(2015) from Kaggle's dump of Stack Overflow, whose posts are CC BY-SA.",
    ),
    "banking77": (
        texts.banking77,
        "13,083 requests to a bank, with 77 intents. Casanueva et al. (2020); CC BY 4.0.",
    ),
    "switchboard": (
        texts.switchboard,
        "1,546 sides of telephone calls on 28 assigned topics (those with 20 calls or more), "
        "without the transcribers' marks. Godfrey et al.; Jurafsky et al. (1997); merged by "
        "C. Potts; treat as non-commercial.",
    ),
    "dbpedia": (
        partial(texts.goalex, "dbpedia"),
        "2,048 abstracts of Wikipedia articles, on 14 kinds of thing. From DBpedia, CC BY-SA; "
        "prepared by Zhang, Zhao and LeCun (2015); sample by Wang, Shang and Zhong (2023).",
    ),
    "biomedical": (
        partial(texts.class_then_text, "biomedical/biomedical_true_text"),
        "20,000 titles of papers under 20 numbered subject headings. Prepared by Xu et al. (2017) "
        "from BioASQ; for research use.",
    ),
    "googlenews": (
        partial(texts.class_then_text, "googlenews/T"),
        "11,108 stemmed headlines on 152 numbered events. Yin and Wang (2014); for research use.",
    ),
    "clinc": (partial(texts.clinc, by_domain=False), _CLINC.format("with 150 intents")),
    "clinc:domain": (partial(texts.clinc, by_domain=True), _CLINC.format("in 10 domains")),
    "reviews": (partial(texts.reviews, by_sentiment=False), _REVIEWS.format("site")),
    "reviews:sentiment": (partial(texts.reviews, by_sentiment=True), _REVIEWS.format("sentiment")),
    "emotion": (
        texts.emotion,
        "1,421 tweets that express 4 emotions. Mohammad et al. (2018); the test split of "
        "TweetEval, by Barbieri et al. (2020); for research use.",
    ),
    "trec": (
        texts.trec,
        "5,452 questions that ask for 6 kinds of answer. Li and Roth (2002); for research use.",
    ),
    **{
        f"syn:{facet}": (
            partial(texts.goalex, f"syngoalex/{facet}"),
            "1,024 texts that a language model wrote on 4 topics, in 4 styles and 4 languages, "
            f"by {facet}. Wang, Shang and Zhong (2023); for research use.",
        )
        for facet in ("topic", "style", "language")
    },
    "gnad": (
        texts.gnad,
        "1,028 news articles in German from 9 sections: the test split of 10kGNAD. T. Block, from "
        "the One Million Posts Corpus; CC BY-NC-SA 4.0.",
    ),
    **{
        f"sib:{code}": (
            partial(texts.sib, code),
            f"1,004 sentences on 7 topics, in {language}; every language has the same sentences. "
            "SIB-200, by Adelani et al. (2024), from FLORES-200; CC BY-SA 4.0.",
        )
        for code, language in _SIB_LANGUAGES.items()
    },
    "usps": (
        numbers.usps,
        "9,298 handwritten digits of 16 x 16 pixels in [0, 1]. LeCun et al. (1989); Hull (1994). "
        "No licence is stated.",
    ),
    "mnist5k": (
        numbers.mnist5k,
        "5,000 handwritten digits of 28 x 28 pixels in [0, 255]. From MNIST by LeCun, Cortes and "
        "Burges; subset by S. Raschka. No licence is stated in the file.",
    ),
    "congress": (
        numbers.congress,
        "16 votes of the 435 members of the 1984 US House (yes 1, no -1, neither 0), by party. "
        "J. Schlimmer (1987); UCI Machine Learning Repository, which asks for a citation.",
    ),
    "heart": (
        numbers.heart,
        "13 unscaled measurements of 270 patients, with or without heart disease. Statlog; "
        "UCI Machine Learning Repository, which asks for a citation.",
    ),
    "digits": (
        partial(numbers.scikit_learn, "digits"),
        "1,797 handwritten digits of 8 x 8 pixels. E. Alpaydin, UCI; shipped with scikit-learn.",
    ),
    "iris": (
        partial(numbers.scikit_learn, "iris"),
        "4 measurements of 150 irises of 3 species. R. A. Fisher; shipped with scikit-learn.",
    ),
    "wine": (
        partial(numbers.scikit_learn, "wine"),
        "13 measurements of 178 wines of 3 cultivars. M. Forina, UCI; shipped with scikit-learn.",
    ),
}
