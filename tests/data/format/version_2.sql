PRAGMA application_id = 1398228304;
PRAGMA user_version = 2;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE runs (
    run INTEGER PRIMARY KEY AUTOINCREMENT, uuid TEXT NOT NULL UNIQUE, state TEXT NOT NULL,
    device TEXT NOT NULL, platform TEXT NOT NULL, chip TEXT NOT NULL, runtime TEXT NOT NULL, seed INTEGER NOT NULL,
    host TEXT NOT NULL, git_commit TEXT NOT NULL, tags TEXT NOT NULL, night TEXT NOT NULL,
    selection TEXT NOT NULL, partition_index INTEGER NOT NULL, partition_count INTEGER NOT NULL,
    planned INTEGER NOT NULL, settings TEXT NOT NULL, started_at TEXT NOT NULL, finished_at TEXT,
    arch TEXT NOT NULL, board TEXT NOT NULL, grid TEXT NOT NULL, runtime_commit TEXT NOT NULL, series TEXT NOT NULL,
    usable_l1_bytes INTEGER);
INSERT INTO runs VALUES(1,'4a14be3a-cf1d-4543-a587-8fede5c8a547','finished','model','model','n150','0.59.0',0,'host','','["first"]','','82b485f1eebd0a9c',1,1,4,'{}','2026-12-26T12:26:10Z','2026-12-26T12:26:10Z','wormhole','','8x8','','',NULL);
INSERT INTO runs VALUES(2,'03ac134d-a25d-4219-ae2a-c6f4b74c7bc7','finished','model','model','n150','0.59.0',0,'host','','[]','second','82b485f1eebd0a9c',1,1,4,'{"fault":"readback-order"}','2026-12-26T12:26:10Z','2026-12-26T12:26:10Z','wormhole','','8x8','','',NULL);
CREATE TABLE notes (run INTEGER NOT NULL, note TEXT NOT NULL);
CREATE TABLE parts (
    run INTEGER NOT NULL, partition_index INTEGER NOT NULL, partition_count INTEGER NOT NULL,
    uuid TEXT NOT NULL UNIQUE, host TEXT NOT NULL, whole INTEGER NOT NULL, settled INTEGER NOT NULL,
    results INTEGER NOT NULL, planned INTEGER NOT NULL, PRIMARY KEY (run, partition_index));
INSERT INTO parts VALUES(2,1,1,'71bad4b7-0f4e-49fd-ac26-5977ca19e411','host',1,4,4,4);
CREATE TABLE texts (key INTEGER PRIMARY KEY, text TEXT NOT NULL);
INSERT INTO texts VALUES(-8210817798201219331,'7,280 of 16,384 wrong, PCC 0.5228; worst at [17,96] on core (1,0): got 6, want -0.36182; right values in wrong places; an upload and a download without the op fail too');
INSERT INTO texts VALUES(-7875431227649701316,'runtime');
INSERT INTO texts VALUES(-4727022205261828870,'{"classes":["+0","normal"],"cores":[[0,0],[1,0],[0,1],[1,1]],"intervals":[],"pattern":"misplaced","words":"right values in wrong places"}');
INSERT INTO texts VALUES(-1449237068547036465,'+0,normal');
INSERT INTO texts VALUES(3907816953190423822,'{"index":[17,96],"input":-1.78125,"got":6,"want":-0.36181640625}');
INSERT INTO texts VALUES(4141228297419956630,'bitwise_not takes int32, not bfloat16');
INSERT INTO texts VALUES(6846601567757137495,'op-dtype');
CREATE TABLE vectors (key INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, op TEXT, params TEXT, scalar REAL, second_scalar REAL, default_params INTEGER, composite INTEGER, dtype TEXT, layout TEXT, stimulus TEXT, seed INTEGER, shape TEXT, rank INTEGER, batches INTEGER, height INTEGER, width INTEGER, total_height INTEGER, elements INTEGER, row_bytes INTEGER, tiles_down INTEGER, tiles_across INTEGER, tiles INTEGER, padded INTEGER, memory TEXT, sharded INTEGER, strategy TEXT, orientation TEXT, hw_as_shard_shape INTEGER, tile_layout INTEGER, explicit_shard INTEGER, grid_y INTEGER, grid_x INTEGER, grid_cores INTEGER, grid_ranges INTEGER, grid_offset INTEGER, shard_height INTEGER, shard_width INTEGER, shard_elements INTEGER, shards_down INTEGER, shards_across INTEGER, cores_used INTEGER, idle_cores INTEGER, height_remainder INTEGER, width_remainder INTEGER, uneven INTEGER, pages_down INTEGER, pages_across INTEGER, shard_pages INTEGER, page_bytes INTEGER, shard_row_bytes INTEGER, l1_bytes INTEGER, output_differs INTEGER, output_memory TEXT, output_orientation TEXT, output_uneven INTEGER, output_same_grid INTEGER, output_moved INTEGER, vector TEXT NOT NULL);
INSERT INTO vectors VALUES(1,'e3d65cb6960f1420','hardswish','{}',NULL,NULL,1,1,'bfloat16','TILE','default',0,'[128,128]',2,1,128,128,128,16384,256,4,4,16,0,'BLOCK',1,'BLOCK','ROW_MAJOR',0,0,0,2,2,4,1,0,64,64,4096,2,2,4,0,0,0,0,2,2,4,2048,128,8192,0,'BLOCK','ROW_MAJOR',0,1,0,'{"dtype":"bfloat16","layout":"TILE","memory":{"grid":{"x":2,"y":2},"hw_as_shard_shape":false,"orientation":"ROW_MAJOR","strategy":"BLOCK","tile_layout":false},"op":"hardswish","params":{},"shape":[128,128]}');
INSERT INTO vectors VALUES(2,'f7cd8174676fe189','heaviside','{"value":2.0}',2.0,NULL,0,0,'bfloat8_b','TILE','default',0,'[3,33,17]',3,3,33,17,99,1683,34,6,1,6,1,'L1',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,1088,NULL,NULL,1,'DRAM',NULL,NULL,NULL,NULL,'{"dtype":"bfloat8_b","layout":"TILE","memory":"L1","op":"heaviside","output_memory":"DRAM","params":{"value":2.0},"shape":[3,33,17]}');
INSERT INTO vectors VALUES(3,'15e6940042a2ee4b','bitwise_not','{}',NULL,NULL,1,0,'int32','TILE','default',7,'[32,32]',2,1,32,32,32,1024,128,1,1,1,0,'DRAM',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,4096,NULL,NULL,0,'DRAM',NULL,NULL,NULL,NULL,'{"dtype":"int32","layout":"TILE","memory":"DRAM","op":"bitwise_not","params":{},"seed":7,"shape":[32,32]}');
INSERT INTO vectors VALUES(4,'912a13c6ae9b26a8','bitwise_not','{}',NULL,NULL,1,0,'bfloat16','TILE','default',0,'[32,32]',2,1,32,32,32,1024,64,1,1,1,0,'DRAM',0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,2048,NULL,NULL,0,'DRAM',NULL,NULL,NULL,NULL,'{"dtype":"bfloat16","layout":"TILE","memory":"DRAM","op":"bitwise_not","params":{},"shape":[32,32]}');
CREATE TABLE results (run INTEGER NOT NULL, vector_key INTEGER NOT NULL, status TEXT, stage TEXT, message INTEGER, rule INTEGER, rule_kind INTEGER, pcc REAL, max_abs_error REAL, max_ulp_error REAL, wrong INTEGER, wrong_non_finite INTEGER, pcc_pass INTEGER, worst INTEGER, damage INTEGER, wrong_classes INTEGER, error_curve INTEGER, unstable INTEGER, first_attempt INTEGER, weak INTEGER, warning INTEGER, expected INTEGER, guards_adjacent INTEGER, poisoned INTEGER, worker INTEGER, position INTEGER, prepare_us INTEGER, upload_us INTEGER, op_us INTEGER, download_us INTEGER, judge_us INTEGER, warm_op_us INTEGER, idle_us INTEGER, not_run_cause TEXT,
    PRIMARY KEY (run, vector_key)) WITHOUT ROWID;
INSERT INTO results VALUES(1,1,'pass',NULL,NULL,NULL,NULL,0.99999956689921687402,0.0078125,0.5,0,0,1,NULL,NULL,NULL,NULL,0,NULL,0,NULL,NULL,1,1,2,0,20257,120,20,2773,6243,NULL,NULL,NULL);
INSERT INTO results VALUES(1,2,'pass',NULL,NULL,NULL,NULL,1.0,0.0,0.0,0,0,1,NULL,NULL,NULL,NULL,0,NULL,0,NULL,NULL,1,1,1,1,16202,101,21,6,6,NULL,NULL,NULL);
INSERT INTO results VALUES(1,3,'pass',NULL,NULL,NULL,NULL,1.0,0.0,0.0,0,0,1,NULL,NULL,NULL,NULL,0,NULL,0,NULL,NULL,1,1,1,0,6311,13507,18,2960,13,NULL,NULL,NULL);
INSERT INTO results VALUES(1,4,'invalid',NULL,4141228297419956630,6846601567757137495,-7875431227649701316,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO results VALUES(2,1,'fail','download',-8210817798201219331,NULL,NULL,0.52281974881124415599,6.36181640625,6.5334214448820184984e+40,7280,0,0,3907816953190423822,-4727022205261828870,-1449237068547036465,NULL,0,NULL,0,NULL,NULL,1,1,1,0,825,118,19,257,2584,NULL,NULL,NULL);
INSERT INTO results VALUES(2,2,'pass',NULL,NULL,NULL,NULL,1.0,0.0,0.0,0,0,1,NULL,NULL,NULL,NULL,0,NULL,0,NULL,NULL,1,1,1,1,568,254,21,14,5,NULL,NULL,NULL);
INSERT INTO results VALUES(2,3,'pass',NULL,NULL,NULL,NULL,1.0,0.0,0.0,0,0,1,NULL,NULL,NULL,NULL,0,NULL,0,NULL,NULL,1,1,1,2,13,206,3,6,2,NULL,NULL,NULL);
INSERT INTO results VALUES(2,4,'invalid',NULL,4141228297419956630,6846601567757137495,-7875431227649701316,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,0,NULL,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('runs',2);
CREATE VIEW facts AS
    SELECT r.run, v.id, v.op, v.params, v.scalar, v.second_scalar, v.default_params, v.composite, v.dtype, v.layout, v.stimulus, v.seed, v.shape, v.rank, v.batches, v.height, v.width, v.total_height, v.elements, v.row_bytes, v.tiles_down, v.tiles_across, v.tiles, v.padded, v.memory, v.sharded, v.strategy, v.orientation, v.hw_as_shard_shape, v.tile_layout, v.explicit_shard, v.grid_y, v.grid_x, v.grid_cores, v.grid_ranges, v.grid_offset, v.shard_height, v.shard_width, v.shard_elements, v.shards_down, v.shards_across, v.cores_used, v.idle_cores, v.height_remainder, v.width_remainder, v.uneven, v.pages_down, v.pages_across, v.shard_pages, v.page_bytes, v.shard_row_bytes, v.l1_bytes, v.output_differs, v.output_memory, v.output_orientation, v.output_uneven, v.output_same_grid, v.output_moved, r.status, r.stage, (SELECT text FROM texts WHERE key = r.message) AS message, (SELECT text FROM texts WHERE key = r.rule) AS rule, (SELECT text FROM texts WHERE key = r.rule_kind) AS rule_kind, r.pcc, r.max_abs_error, r.max_ulp_error, r.wrong, r.wrong_non_finite, r.pcc_pass, (SELECT text FROM texts WHERE key = r.worst) AS worst, (SELECT text FROM texts WHERE key = r.damage) AS damage, (SELECT text FROM texts WHERE key = r.wrong_classes) AS wrong_classes, (SELECT text FROM texts WHERE key = r.error_curve) AS error_curve, r.unstable, (SELECT text FROM texts WHERE key = r.first_attempt) AS first_attempt, r.weak, (SELECT text FROM texts WHERE key = r.warning) AS warning, (SELECT text FROM texts WHERE key = r.expected) AS expected, r.guards_adjacent, r.poisoned, r.worker, r.position, r.prepare_us, r.upload_us, r.op_us, r.download_us, r.judge_us, r.warm_op_us, r.idle_us,
        (r.status NOT IN ('pass', 'invalid', 'not_run') OR r.unstable) AND r.expected IS NULL AS red,
        (SELECT device FROM runs WHERE run = r.run) AS device, (SELECT chip FROM runs WHERE run = r.run) AS chip,
        (SELECT runtime FROM runs WHERE run = r.run) AS runtime, v.vector, r.vector_key,
        (SELECT nullif(arch, '') FROM runs WHERE run = r.run) AS arch,
        (SELECT nullif(platform, '') FROM runs WHERE run = r.run) AS platform, r.not_run_cause
    FROM results r CROSS JOIN vectors v ON v.key = r.vector_key;
CREATE VIEW pass_rates AS
    SELECT run, op, device, sum(status = 'pass') AS passed, sum(status NOT IN ('invalid', 'not_run')) AS judged,
        1.0 * sum(status = 'pass') / nullif(sum(status NOT IN ('invalid', 'not_run')), 0) AS pass_rate,
        sum(status NOT IN ('pass', 'invalid', 'not_run')) AS failed, sum(status = 'invalid') AS invalid,
        sum(status = 'not_run') AS not_run, sum(red) AS red
    FROM facts GROUP BY run, op;
COMMIT;
