-- A task whose last verdict by the person was a request for changes now waits for their approval.
UPDATE tasks SET state = json_set(state, '$.returns_to_person', json('true'))
WHERE 'needsFix' = (
    SELECT effect ->> '$.after.review' FROM steps
    WHERE task = tasks.key AND actor = 'user' AND NOT undone AND effect ->> 'kind' = 'verdict'
    ORDER BY id DESC LIMIT 1
);
