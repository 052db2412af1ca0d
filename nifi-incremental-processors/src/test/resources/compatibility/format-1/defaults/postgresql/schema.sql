CREATE TABLE appended (id integer, val character varying(9), ts integer, load_sequence bigint);
--
CREATE INDEX appended__ix_ac8f40dd ON public.appended USING btree (ts);
--
INSERT INTO appended VALUES ('2', 'b', '20', '1');
--
INSERT INTO appended VALUES ('3', 'gone', '30', '1');
--
INSERT INTO appended VALUES ('4', 'd', '40', '1');
--
CREATE TABLE appended__loads (run_id character varying, load_key character varying, source_suffix character varying, window_start character varying, window_end character varying, version_columns character varying, load_sequence bigint, rows_read bigint, rows_inserted bigint, rows_updated bigint, rows_deleted bigint, rows_skipped bigint, load_ts timestamp with time zone, complete_ts timestamp with time zone, format_version bigint);
--
CREATE INDEX appended__loads__ix_6e743c8e ON public.appended__loads USING btree (run_id);
--
CREATE INDEX appended__loads__ix_e048fbad ON public.appended__loads USING btree (source_suffix, complete_ts);
--
INSERT INTO appended__loads VALUES ('a42dd6f4-cc47-483e-b58c-52aee32957ff', '89a52a33faa93c699e47620cf44fe916', '', NULL, '40', '["ts"]', '1', '4', '4', '0', '0', '0', '2026-12-30 00:01:45.655097+00', '2026-12-30 00:01:45.06296+00', '1');
--
INSERT INTO appended__loads VALUES (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:01:51.982792+00', NULL, '1');
--
CREATE TABLE batched (id integer, val character varying(9), ts integer, load_sequence bigint);
--
CREATE INDEX batched__ix_ac8f40dd ON public.batched USING btree (ts);
--
INSERT INTO batched VALUES ('2', 'b', '20', '1');
--
INSERT INTO batched VALUES ('3', 'gone', '30', '1');
--
INSERT INTO batched VALUES ('4', 'd', '40', '1');
--
CREATE TABLE batched__batches (ts integer);
--
CREATE INDEX batched__batches__ix_ac8f40dd ON public.batched__batches USING btree (ts);
--
CREATE INDEX batched__batches__ix_790469e6 ON public.batched__batches USING btree ((ARRAY[(ts)::numeric])) WHERE (ts IS NULL);
--
INSERT INTO batched__batches VALUES ('40');
--
INSERT INTO batched__batches VALUES ('30');
--
INSERT INTO batched__batches VALUES ('10');
--
INSERT INTO batched__batches VALUES ('20');
--
CREATE TABLE batched__loads (run_id character varying, load_key character varying, source_suffix character varying, window_start character varying, window_end character varying, version_columns character varying, load_sequence bigint, rows_read bigint, rows_inserted bigint, rows_updated bigint, rows_deleted bigint, rows_skipped bigint, load_ts timestamp with time zone, complete_ts timestamp with time zone, format_version bigint);
--
CREATE INDEX batched__loads__ix_6e743c8e ON public.batched__loads USING btree (run_id);
--
CREATE INDEX batched__loads__ix_e048fbad ON public.batched__loads USING btree (source_suffix, complete_ts);
--
INSERT INTO batched__loads VALUES ('a42dd6f4-cc47-483e-b58c-52aee32957ff', '7a47e6b8d6c43b6b91711e5ec4a60b58', '', NULL, '40', '["ts"]', '1', '4', '4', '0', '0', '0', '2026-12-30 00:01:48.950721+00', '2026-12-30 00:01:48.642188+00', '1');
--
INSERT INTO batched__loads VALUES (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:01:53.502449+00', NULL, '1');
--
CREATE TABLE extract_audit (batch_id bigint, source_database character varying, source_table character varying, target_table character varying, status character varying, watermark_column character varying, low_mark character varying, high_mark character varying, rows_read bigint, rows_inserted bigint, rows_updated bigint, rows_deleted bigint, rows_skipped bigint, started_at timestamp with time zone, ended_at timestamp with time zone, error_message character varying, run_id character varying, load_sequence bigint, format_version bigint);
--
CREATE INDEX extract_audit__ix_9db3657b ON public.extract_audit USING btree (target_table, batch_id);
--
INSERT INTO extract_audit VALUES ('1', 'jdbc:postgresql://127.0.0.1:43333/@DATABASE@', 'src', 'pulled', 'SUCCESS', 'ts', NULL, '40', '4', '4', '0', '0', '0', '2026-12-30 00:01:49.17794+00', '2026-12-30 00:01:50.428391+00', NULL, 'a42dd6f4-cc47-483e-b58c-52aee32957ff', '1', '1');
--
INSERT INTO extract_audit VALUES ('2', 'jdbc:postgresql://127.0.0.1:43333/@DATABASE@', 'src', 'upserted', 'SUCCESS', 'ts', NULL, '40', '4', '4', '0', '0', '0', '2026-12-30 00:01:50.660578+00', '2026-12-30 00:01:50.95719+00', NULL, 'a42dd6f4-cc47-483e-b58c-52aee32957ff', '1', '1');
--
INSERT INTO extract_audit VALUES ('3', 'jdbc:postgresql://127.0.0.1:43333/@DATABASE@', 'src', 'pulled', 'UNCHANGED', 'ts', '40', '40', '1', '0', '0', '0', '1', '2026-12-30 00:01:53.760661+00', '2026-12-30 00:01:54.138269+00', NULL, '97091ced-a82f-4e84-bdc1-6092ad867edd', '2', '1');
--
INSERT INTO extract_audit VALUES ('4', 'jdbc:postgresql://127.0.0.1:43333/@DATABASE@', 'src', 'upserted', 'UNCHANGED', 'ts', '40', '40', '1', '0', '0', '0', '1', '2026-12-30 00:01:54.294538+00', '2026-12-30 00:01:54.475301+00', NULL, '97091ced-a82f-4e84-bdc1-6092ad867edd', '2', '1');
--
CREATE TABLE load_sequence (load_sequence bigint, source_suffix character varying, load_ts timestamp with time zone, job_name character varying, run_id character varying, status character varying, table_name character varying, window_start character varying, window_end character varying, rows_read bigint, rows_inserted bigint, rows_updated bigint, rows_deleted bigint, rows_skipped bigint, end_ts timestamp with time zone, active_ts timestamp with time zone, timeout_seconds bigint, load_key character varying, format_version bigint);
--
CREATE INDEX load_sequence__ix_811d2f02 ON public.load_sequence USING btree (load_sequence);
--
CREATE INDEX load_sequence__ix_6e743c8e ON public.load_sequence USING btree (run_id);
--
CREATE INDEX load_sequence__ix_3c5b3d50 ON public.load_sequence USING btree (status);
--
INSERT INTO load_sequence VALUES ('1', 'ALL', '2026-12-30 00:01:42.516593+00', 'JOB', 'a42dd6f4-cc47-483e-b58c-52aee32957ff', 'SUCCESS', '"appended"', NULL, '40', '4', '4', '0', '0', '0', '2026-12-30 00:01:51.307822+00', '2026-12-30 00:01:45.715686+00', '3153600000', 'ef8da83de1573f9f97092b9ebdd7782c', '1');
--
INSERT INTO load_sequence VALUES ('1', 'ALL', '2026-12-30 00:01:42.516593+00', 'JOB', 'a42dd6f4-cc47-483e-b58c-52aee32957ff', 'SUCCESS', '"merged"', NULL, '40', '4', '4', '0', '0', '0', '2026-12-30 00:01:51.307822+00', '2026-12-30 00:01:47.172189+00', '3153600000', '60fea6de28f33861ad742fb26d852a45', '1');
--
INSERT INTO load_sequence VALUES ('1', 'ALL', '2026-12-30 00:01:42.516593+00', 'JOB', 'a42dd6f4-cc47-483e-b58c-52aee32957ff', 'SUCCESS', '"merged"', NULL, NULL, '4', '0', '0', '0', '0', '2026-12-30 00:01:51.307822+00', '2026-12-30 00:01:47.72718+00', '3153600000', 'b21bb6ae1c5f31fe9cb20a6470b42632', '1');
--
INSERT INTO load_sequence VALUES ('1', 'ALL', '2026-12-30 00:01:42.516593+00', 'JOB', 'a42dd6f4-cc47-483e-b58c-52aee32957ff', 'SUCCESS', '"batched"', NULL, '40', '4', '4', '0', '0', '0', '2026-12-30 00:01:51.307822+00', '2026-12-30 00:01:48.967066+00', '3153600000', '393d1ea0de7d351980220c45f5edd6a5', '1');
--
INSERT INTO load_sequence VALUES ('1', 'ALL', '2026-12-30 00:01:42.516593+00', 'JOB', 'a42dd6f4-cc47-483e-b58c-52aee32957ff', 'SUCCESS', '"pulled"', NULL, '40', '4', '4', '0', '0', '0', '2026-12-30 00:01:51.307822+00', '2026-12-30 00:01:50.509541+00', '3153600000', '560b29e3c66039d6beebbbd885b4ddf5', '1');
--
INSERT INTO load_sequence VALUES ('1', 'ALL', '2026-12-30 00:01:42.516593+00', 'JOB', 'a42dd6f4-cc47-483e-b58c-52aee32957ff', 'SUCCESS', '"upserted"', NULL, '40', '4', '4', '0', '0', '0', '2026-12-30 00:01:51.307822+00', '2026-12-30 00:01:51.020758+00', '3153600000', '39e55d298e57369bb8940c8fc1cc9914', '1');
--
INSERT INTO load_sequence VALUES ('2', 'ALL', '2026-12-30 00:01:51.51209+00', 'JOB', '97091ced-a82f-4e84-bdc1-6092ad867edd', 'SUCCESS', '"appended"', '40', '40', '1', '0', '0', '0', '1', '2026-12-30 00:01:54.714484+00', '2026-12-30 00:01:52.099712+00', '3153600000', 'ef8da83de1573f9f97092b9ebdd7782c', '1');
--
INSERT INTO load_sequence VALUES ('2', 'ALL', '2026-12-30 00:01:51.51209+00', 'JOB', '97091ced-a82f-4e84-bdc1-6092ad867edd', 'SUCCESS', '"merged"', '40', '40', '1', '0', '0', '0', '1', '2026-12-30 00:01:54.714484+00', '2026-12-30 00:01:52.663585+00', '3153600000', '60fea6de28f33861ad742fb26d852a45', '1');
--
INSERT INTO load_sequence VALUES ('2', 'ALL', '2026-12-30 00:01:51.51209+00', 'JOB', '97091ced-a82f-4e84-bdc1-6092ad867edd', 'SUCCESS', '"merged"', NULL, NULL, '3', '0', '0', '1', '0', '2026-12-30 00:01:54.714484+00', '2026-12-30 00:01:53.155109+00', '3153600000', 'b21bb6ae1c5f31fe9cb20a6470b42632', '1');
--
INSERT INTO load_sequence VALUES ('2', 'ALL', '2026-12-30 00:01:51.51209+00', 'JOB', '97091ced-a82f-4e84-bdc1-6092ad867edd', 'SUCCESS', '"batched"', NULL, NULL, '0', '0', '0', '0', '0', '2026-12-30 00:01:54.714484+00', '2026-12-30 00:01:53.633209+00', '3153600000', '393d1ea0de7d351980220c45f5edd6a5', '1');
--
INSERT INTO load_sequence VALUES ('2', 'ALL', '2026-12-30 00:01:51.51209+00', 'JOB', '97091ced-a82f-4e84-bdc1-6092ad867edd', 'SUCCESS', '"pulled"', '40', '40', '1', '0', '0', '0', '1', '2026-12-30 00:01:54.714484+00', '2026-12-30 00:01:54.185884+00', '3153600000', '560b29e3c66039d6beebbbd885b4ddf5', '1');
--
INSERT INTO load_sequence VALUES ('2', 'ALL', '2026-12-30 00:01:51.51209+00', 'JOB', '97091ced-a82f-4e84-bdc1-6092ad867edd', 'SUCCESS', '"upserted"', '40', '40', '1', '0', '0', '0', '1', '2026-12-30 00:01:54.714484+00', '2026-12-30 00:01:54.507329+00', '3153600000', '39e55d298e57369bb8940c8fc1cc9914', '1');
--
INSERT INTO load_sequence VALUES ('3', 'ALL', '2026-12-30 00:01:54.814835+00', 'JOB', 'ca24cc8e-efb3-4533-8fa3-1ccdae4f50b9', 'RUNNING', NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:01:54.814835+00', '3153600000', '', '1');
--
CREATE TABLE load_sequence__counter (run_id character varying, last_sequence bigint, format_version bigint);
--
INSERT INTO load_sequence__counter VALUES (NULL, '3', '1');
--
CREATE TABLE merged (id integer, val character varying(9), ts integer, load_sequence bigint);
--
CREATE INDEX merged__ix_939140d6 ON public.merged USING btree (id);
--
CREATE INDEX merged__ix_1e84cda9 ON public.merged USING btree ((ARRAY[(id)::numeric])) WHERE (id IS NULL);
--
CREATE INDEX merged__ix_ac8f40dd ON public.merged USING btree (ts);
--
INSERT INTO merged VALUES ('2', 'b', '20', '1');
--
INSERT INTO merged VALUES ('4', 'd', '40', '1');
--
CREATE TABLE merged__deletes (id integer, ts integer, incr_deleted_ts timestamp with time zone);
--
CREATE INDEX merged__deletes__ix_939140d6 ON public.merged__deletes USING btree (id);
--
CREATE INDEX merged__deletes__ix_1e84cda9 ON public.merged__deletes USING btree ((ARRAY[(id)::numeric])) WHERE (id IS NULL);
--
CREATE INDEX merged__deletes__ix_9c671b13 ON public.merged__deletes USING btree (incr_deleted_ts);
--
INSERT INTO merged__deletes VALUES ('3', '30', '2026-12-30 00:01:53.067679+00');
--
CREATE TABLE merged__loads (run_id character varying, load_key character varying, source_suffix character varying, window_start character varying, window_end character varying, version_columns character varying, load_sequence bigint, rows_read bigint, rows_inserted bigint, rows_updated bigint, rows_deleted bigint, rows_skipped bigint, load_ts timestamp with time zone, complete_ts timestamp with time zone, format_version bigint);
--
CREATE INDEX merged__loads__ix_6e743c8e ON public.merged__loads USING btree (run_id);
--
CREATE INDEX merged__loads__ix_e048fbad ON public.merged__loads USING btree (source_suffix, complete_ts);
--
INSERT INTO merged__loads VALUES ('a42dd6f4-cc47-483e-b58c-52aee32957ff', 'ba20d81ff63c3e50a951a715f496210b', '', NULL, '40', '["ts"]', '1', '4', '4', '0', '0', '0', '2026-12-30 00:01:47.136342+00', '2026-12-30 00:01:46.892853+00', '1');
--
INSERT INTO merged__loads VALUES (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:01:52.835669+00', NULL, '1');
--
INSERT INTO merged__loads VALUES ('97091ced-a82f-4e84-bdc1-6092ad867edd', 'df377bf661f1378bb9a55ff49254027e', '', NULL, NULL, NULL, '2', '3', '0', '0', '1', '0', '2026-12-30 00:01:53.1319+00', NULL, '1');
--
CREATE TABLE pulled (id integer, val character varying(9), ts integer, load_sequence bigint);
--
CREATE INDEX pulled__ix_ac8f40dd ON public.pulled USING btree (ts);
--
INSERT INTO pulled VALUES ('2', 'b', '20', '1');
--
INSERT INTO pulled VALUES ('3', 'gone', '30', '1');
--
INSERT INTO pulled VALUES ('4', 'd', '40', '1');
--
CREATE TABLE pulled__loads (run_id character varying, load_key character varying, source_suffix character varying, window_start character varying, window_end character varying, version_columns character varying, load_sequence bigint, rows_read bigint, rows_inserted bigint, rows_updated bigint, rows_deleted bigint, rows_skipped bigint, load_ts timestamp with time zone, complete_ts timestamp with time zone, format_version bigint);
--
CREATE INDEX pulled__loads__ix_6e743c8e ON public.pulled__loads USING btree (run_id);
--
CREATE INDEX pulled__loads__ix_e048fbad ON public.pulled__loads USING btree (source_suffix, complete_ts);
--
INSERT INTO pulled__loads VALUES ('a42dd6f4-cc47-483e-b58c-52aee32957ff', '2e2462521f4332acbfbc35f8e6bb0d67', '', NULL, '40', '["ts"]', '1', '4', '4', '0', '0', '0', '2026-12-30 00:01:50.484072+00', '2026-12-30 00:01:49.921496+00', '1');
--
INSERT INTO pulled__loads VALUES (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:01:53.882638+00', NULL, '1');
--
INSERT INTO pulled__loads VALUES ('97091ced-a82f-4e84-bdc1-6092ad867edd', '2e2462521f4332acbfbc35f8e6bb0d67', '', '40', '40', '["ts"]', '2', '1', '0', '0', '0', '1', '2026-12-30 00:01:54.147801+00', '2026-12-30 00:01:53.882638+00', '1');
--
CREATE TABLE src (id integer, val character varying(9), ts integer);
--
CREATE UNIQUE INDEX src_pkey ON public.src USING btree (id);
--
INSERT INTO src VALUES ('1', 'erased', '10');
--
INSERT INTO src VALUES ('2', 'b', '20');
--
INSERT INTO src VALUES ('4', 'd', '40');
--
INSERT INTO src VALUES ('5', 'e', '50');
--
CREATE TABLE upserted (id integer, val character varying(9), ts integer, load_sequence bigint);
--
CREATE INDEX upserted__ix_939140d6 ON public.upserted USING btree (id);
--
CREATE INDEX upserted__ix_1e84cda9 ON public.upserted USING btree ((ARRAY[(id)::numeric])) WHERE (id IS NULL);
--
CREATE INDEX upserted__ix_ac8f40dd ON public.upserted USING btree (ts);
--
INSERT INTO upserted VALUES ('2', 'b', '20', '1');
--
INSERT INTO upserted VALUES ('3', 'gone', '30', '1');
--
INSERT INTO upserted VALUES ('4', 'd', '40', '1');
--
CREATE TABLE upserted__loads (run_id character varying, load_key character varying, source_suffix character varying, window_start character varying, window_end character varying, version_columns character varying, load_sequence bigint, rows_read bigint, rows_inserted bigint, rows_updated bigint, rows_deleted bigint, rows_skipped bigint, load_ts timestamp with time zone, complete_ts timestamp with time zone, format_version bigint);
--
CREATE INDEX upserted__loads__ix_6e743c8e ON public.upserted__loads USING btree (run_id);
--
CREATE INDEX upserted__loads__ix_e048fbad ON public.upserted__loads USING btree (source_suffix, complete_ts);
--
INSERT INTO upserted__loads VALUES ('a42dd6f4-cc47-483e-b58c-52aee32957ff', '7a7177ce24993c2fadd22f8c08529c97', '', NULL, '40', '["ts"]', '1', '4', '4', '0', '0', '0', '2026-12-30 00:01:50.990978+00', '2026-12-30 00:01:50.792993+00', '1');
--
INSERT INTO upserted__loads VALUES (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:01:54.374789+00', NULL, '1');
--
INSERT INTO upserted__loads VALUES ('97091ced-a82f-4e84-bdc1-6092ad867edd', '7a7177ce24993c2fadd22f8c08529c97', '', '40', '40', '["ts"]', '2', '1', '0', '0', '0', '1', '2026-12-30 00:01:54.491437+00', '2026-12-30 00:01:54.374789+00', '1');
--
CREATE VIEW inc_appended AS SELECT src.id,
    src.val,
    src.ts
   FROM src
  WHERE ((src.ts >= 40) OR (src.ts IS NULL));
COMMENT ON VIEW inc_appended IS E'{"madeBy":"nifi-incremental","formatVersion":1,"digest":"a4fe5b481c6139f294407720e5774938","runId":"ca24cc8e-efb3-4533-8fa3-1ccdae4f50b9","ticket":{"number":3,"table":"\\"load_sequence\\""},"window":{"view":{"parts":["inc_appended"]},"table":{"parts":["appended"]},"watermark":"ts","zone":"UTC","branched":false,"starts":{},"columns":[],"strategy":{"sourceWatermark":null,"range":null,"joinKey":[],"batches":false},"reload":null,"slicing":{"rows":0,"cursor":null,"done":{"read":0,"inserted":0,"updated":0,"deleted":0,"skipped":0}}}}';
--
CREATE VIEW inc_batched AS SELECT s.id,
    s.val,
    s.ts
   FROM src s
  WHERE ((s.ts IS NOT NULL) AND (NOT (EXISTS ( SELECT 1
           FROM batched__batches t
          WHERE (s.ts = t.ts)))))
UNION ALL
 SELECT s.id,
    s.val,
    s.ts
   FROM src s
  WHERE ((s.ts IS NULL) AND (NOT (EXISTS ( SELECT 1
           FROM batched__batches t
          WHERE ((ARRAY[(s.ts)::numeric] = ARRAY[(t.ts)::numeric]) AND (t.ts IS NULL))))));
COMMENT ON VIEW inc_batched IS E'{"madeBy":"nifi-incremental","formatVersion":1,"digest":"652f0e438e4733f6b9468122159c78f5","runId":"97091ced-a82f-4e84-bdc1-6092ad867edd","ticket":{"number":2,"table":"\\"load_sequence\\""},"window":{"view":{"parts":["inc_batched"]},"table":{"parts":["batched"]},"watermark":"ts","zone":"UTC","branched":false,"starts":{},"columns":[],"strategy":{"sourceWatermark":null,"range":null,"joinKey":[],"batches":true},"reload":null,"slicing":{"rows":0,"cursor":null,"done":{"read":0,"inserted":0,"updated":0,"deleted":0,"skipped":0}}}}';
--
CREATE VIEW inc_merged AS SELECT src.id,
    src.val,
    src.ts
   FROM src
  WHERE ((src.ts >= 40) OR (src.ts IS NULL));
COMMENT ON VIEW inc_merged IS E'{"madeBy":"nifi-incremental","formatVersion":1,"digest":"f2e43ba3fcbd35c885b1f3134a6ea8a8","runId":"97091ced-a82f-4e84-bdc1-6092ad867edd","ticket":{"number":2,"table":"\\"load_sequence\\""},"window":{"view":{"parts":["inc_merged"]},"table":{"parts":["merged"]},"watermark":"ts","zone":"UTC","branched":false,"starts":{},"columns":[],"strategy":{"sourceWatermark":null,"range":null,"joinKey":[],"batches":false},"reload":null,"slicing":{"rows":0,"cursor":null,"done":{"read":0,"inserted":0,"updated":0,"deleted":0,"skipped":0}}}}';
--
ALTER TABLE extract_audit ALTER batch_id SET NOT NULL,
    ALTER batch_id ADD GENERATED BY DEFAULT AS IDENTITY (START 5);
