"""`make-workbook-web`: a page in front of `jobs`. It has no statistics or reading of its own.

`command` starts the server, and `app` puts the page together, behind the `guard`. Each open page is a
`visitor`, with a folder of its own. The browser sends what its user does, and a tab answers with the
`parts` to show. Whatever takes time is a `job`, which runs a function of `work` in one of the `processes`.

The first tab's request is in its `form`, from which come its `controls`, `results`, `stage` and `downloads`.
"""
