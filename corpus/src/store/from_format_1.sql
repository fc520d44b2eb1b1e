-- Fills the present tables from those of format 1, which have been renamed. The contents are left to the caller.

INSERT INTO entities SELECT *, NULL, row_number() OVER (ORDER BY id) - 1, 0 FROM old_entities;

-- A crawl's `text: false` was its default, and no wish of the user's.
INSERT INTO history
SELECT id, time, action, summary, id, iif(undone AND action != 'crawl', 0, NULL),
    iif(action IN ('crawl', 'retry') AND NOT settings ->> 'text', json_remove(settings, '$.text'), settings), undo
FROM old_history;

-- Format 1 tied a job to its step by their time.
INSERT INTO jobs
SELECT job.id, coalesce(crawl.step, 0), coalesce(crawl.step, 0), entity,
    iif(status = 'undone', 'cancelled', status),
    iif(status = 'undone', 0, NULL), NULL, promoted, created, ended, pages, links, errors, waiting, reason,
    iif(settings ->> 'text', settings, json_remove(settings, '$.text'))
FROM old_jobs AS job
LEFT JOIN (SELECT time, min(id) AS step FROM old_history WHERE action = 'crawl' GROUP BY time) AS crawl
    ON crawl.time = job.created;

INSERT INTO imported_links SELECT * FROM old_imported_links ORDER BY rowid;
