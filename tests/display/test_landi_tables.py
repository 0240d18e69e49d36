import pandas as pd

from nlpca_lib.display.landi import accuracy_table


def test_accuracy_table_lists_classes_before_their_mean_and_leaves_out_differences():
    rows = [
        (data, method, measure, offset + value)
        for data in ("second", "first")
        for method, offset in {"NLPCA": 1, "PCA": 0, "NLPCA - PCA": -50}.items()
        for measure, value in {"balanced": 70, "sick": 60, "well": 80}.items()
    ]
    shown = accuracy_table(pd.DataFrame(rows, columns=["data", "method", "measure", "mean"]), by="data")
    assert list(shown.index.unique("data")) == ["second", "first"]
    assert list(shown.loc["first"].index) == ["sick", "well", "balanced"]
    assert shown.loc["first", "map on NLPCA (%)"].tolist() == [61, 81, 71]
    assert list(shown) == ["map on PCA (%)", "map on NLPCA (%)", "logistic (%)"]
    assert shown["logistic (%)"].isna().all()
