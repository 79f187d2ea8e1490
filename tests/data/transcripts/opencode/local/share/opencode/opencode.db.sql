CREATE TABLE `message` (
          `id` text PRIMARY KEY,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_message_session_id_session_id_fk` FOREIGN KEY (`session_id`) REFERENCES `session`(`id`) ON DELETE CASCADE
        );
INSERT INTO "message" VALUES('msg_2c527701e001OGAXbu306iZdfR','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604025887,1798604033482,'{"role":"user","time":{"created":1798604025887},"agent":"build","model":{"providerID":"scripted","modelID":"model"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2c5277706001FU9u8sSOG7dwZm','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604027654,1798604032204,'{"parentID":"msg_2c527701e001OGAXbu306iZdfR","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/project","root":"/project"},"cost":0,"tokens":{"total":1001,"input":1000,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"model","providerID":"scripted","time":{"created":1798604027654,"completed":1798604032202},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c52788cf0013l0qYBS349RxtS','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604032207,1798604032503,'{"parentID":"msg_2c527701e001OGAXbu306iZdfR","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/project","root":"/project"},"cost":0,"tokens":{"total":1001,"input":1000,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"model","providerID":"scripted","time":{"created":1798604032207,"completed":1798604032501},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c52789fa001w7XEs29pEwyCw8','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604032506,1798604033162,'{"parentID":"msg_2c527701e001OGAXbu306iZdfR","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/project","root":"/project"},"cost":0,"tokens":{"total":1001,"input":1000,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"model","providerID":"scripted","time":{"created":1798604032506,"completed":1798604033161},"finish":"tool-calls"}');
INSERT INTO "message" VALUES('msg_2c5278a71001mA65bT3RpSf7GC','ses_d3ad8759bffeaon1fPnCGT4I3u',1798604032626,1798604033282,'{"role":"user","time":{"created":1798604032626},"agent":"general","model":{"providerID":"scripted","modelID":"model"},"summary":{"diffs":[]}}');
INSERT INTO "message" VALUES('msg_2c5278b35001Olc63dyKlZW6y6','ses_d3ad8759bffeaon1fPnCGT4I3u',1798604032821,1798604032967,'{"parentID":"msg_2c5278a71001mA65bT3RpSf7GC","role":"assistant","mode":"general","agent":"general","path":{"cwd":"/project","root":"/project"},"cost":0,"tokens":{"total":1001,"input":1000,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"model","providerID":"scripted","time":{"created":1798604032821,"completed":1798604032961},"finish":"stop"}');
INSERT INTO "message" VALUES('msg_2c5278c93001Ev8tu4jHl83MjX','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604033171,1798604033347,'{"parentID":"msg_2c527701e001OGAXbu306iZdfR","role":"assistant","mode":"build","agent":"build","path":{"cwd":"/project","root":"/project"},"cost":0,"tokens":{"total":1001,"input":1000,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"modelID":"model","providerID":"scripted","time":{"created":1798604033171,"completed":1798604033346},"finish":"stop"}');
CREATE TABLE `part` (
          `id` text PRIMARY KEY,
          `message_id` text NOT NULL,
          `session_id` text NOT NULL,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `data` text NOT NULL,
          CONSTRAINT `fk_part_message_id_message_id_fk` FOREIGN KEY (`message_id`) REFERENCES `message`(`id`) ON DELETE CASCADE
        );
INSERT INTO "part" VALUES('prt_2c5277027001EMe4TcuKL711K7','msg_2c527701e001OGAXbu306iZdfR','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604026030,1798604026032,'{"type":"text","text":"No, don''t edit the changelog by hand, we have a script for that."}');
INSERT INTO "part" VALUES('prt_2c5277027001EMe4TcuKL711K7m','msg_2c527701e001OGAXbu306iZdfR','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604026034,1798604026035,'{"type":"text","synthetic":true,"text":"<mdmem-memories>\n## Recorded facts from this project''s memory\n- (fact) Releases are cut on Tuesdays. [releases]\n- (todo) Quarantine the flaky upload check. [flaky]\n</mdmem-memories>\nmdmem: if something in this message should hold later, save it with `remember`, in one self-contained sentence, privately (scope local) unless the user asked to share it."}');
INSERT INTO "part" VALUES('prt_2c5278679001K3Jta4SeEaYXjU','msg_2c5277706001FU9u8sSOG7dwZm','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604031609,1798604031612,'{"snapshot":"0b0f6f4301e2dfd88c3cdc3f0356239bf5441751","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2c527867e001eS7ZyE5YBkhp1W','msg_2c5277706001FU9u8sSOG7dwZm','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604031614,1798604032090,'{"type":"tool","tool":"bash","callID":"call_n2","state":{"status":"completed","input":{"command":"sh check.sh","description":"Run"},"output":"Error: the fixtures server is unreachable\n\n\n<mdmem-memories>\n## May be relevant (open with `mdmem show ID` or MCP read)\n- `sh seed.sh` wipes the local database first. [seeding]\n</mdmem-memories>","metadata":{"output":"Error: the fixtures server is unreachable\n","exit":1,"truncated":false},"title":"sh check.sh","time":{"start":1798604031639,"end":1798604032086}}}');
INSERT INTO "part" VALUES('prt_2c5278886001rI7EEBet93C3wC','msg_2c5277706001FU9u8sSOG7dwZm','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604032134,1798604032140,'{"reason":"tool-calls","snapshot":"0b0f6f4301e2dfd88c3cdc3f0356239bf5441751","type":"step-finish","tokens":{"total":1001,"input":1000,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2c527894e001T0U3D2JDSrj9bG','msg_2c52788cf0013l0qYBS349RxtS','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604032334,1798604032336,'{"snapshot":"0b0f6f4301e2dfd88c3cdc3f0356239bf5441751","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2c5278952001PN2S7OEdOhAw7u','msg_2c52788cf0013l0qYBS349RxtS','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604032338,1798604032436,'{"type":"tool","tool":"bash","callID":"call_n3","state":{"status":"completed","input":{"command":"sh check.sh --offline","description":"Run"},"output":"passed\n","metadata":{"output":"passed\n","exit":0,"truncated":false},"title":"sh check.sh --offline","time":{"start":1798604032357,"end":1798604032435}}}');
INSERT INTO "part" VALUES('prt_2c52789d20019ZUyeQBGyRLayG','msg_2c52788cf0013l0qYBS349RxtS','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604032466,1798604032468,'{"reason":"tool-calls","snapshot":"0b0f6f4301e2dfd88c3cdc3f0356239bf5441751","type":"step-finish","tokens":{"total":1001,"input":1000,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2c5278a4c001rkFiFcRR3KBlDo','msg_2c52789fa001w7XEs29pEwyCw8','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604032589,1798604032591,'{"snapshot":"0b0f6f4301e2dfd88c3cdc3f0356239bf5441751","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2c5278a51001ohiyXwOD0il2iZ','msg_2c52789fa001w7XEs29pEwyCw8','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604032593,1798604032985,'{"type":"tool","tool":"task","callID":"call_n4","state":{"status":"completed","input":{"description":"Look","prompt":"Never trust the cache in src/auth.","subagent_type":"general"},"output":"<task id=\"ses_d3ad8759bffeaon1fPnCGT4I3u\" state=\"completed\">\n<task_result>\nDone.\n</task_result>\n</task>","metadata":{"parentSessionId":"ses_d3ad89017ffexh4TqWqq7pW3N7","sessionId":"ses_d3ad8759bffeaon1fPnCGT4I3u","model":{"modelID":"model","providerID":"scripted"},"truncated":false},"title":"Look","time":{"start":1798604032621,"end":1798604032984}}}');
INSERT INTO "part" VALUES('prt_2c5278a7a001gZ6I70oDaFywd6','msg_2c5278a71001mA65bT3RpSf7GC','ses_d3ad8759bffeaon1fPnCGT4I3u',1798604032806,1798604032809,'{"type":"text","text":"Never trust the cache in src/auth."}');
INSERT INTO "part" VALUES('prt_2c5278a7a001gZ6I70oDaFywd6m','msg_2c5278a71001mA65bT3RpSf7GC','ses_d3ad8759bffeaon1fPnCGT4I3u',1798604032809,1798604032810,'{"type":"text","synthetic":true,"text":"<mdmem-memories>\n## Recorded facts from this project''s memory\n- (fact) Releases are cut on Tuesdays. [releases]\n</mdmem-memories>\n<mdmem-memories>\n## Recorded facts from this project''s memory\n- (fact) Sessions are signed with rotating keys. [sessions]\n</mdmem-memories>"}');
INSERT INTO "part" VALUES('prt_2c5278b70001CAY7tqA7ZL3qEI','msg_2c5278b35001Olc63dyKlZW6y6','ses_d3ad8759bffeaon1fPnCGT4I3u',1798604032880,1798604032881,'{"snapshot":"0b0f6f4301e2dfd88c3cdc3f0356239bf5441751","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2c5278b77001rcdaLWwsykCGDb','msg_2c5278b35001Olc63dyKlZW6y6','ses_d3ad8759bffeaon1fPnCGT4I3u',1798604032887,1798604032892,'{"type":"text","text":"Done.","time":{"start":1798604032887,"end":1798604032891}}');
INSERT INTO "part" VALUES('prt_2c5278b9b0018HACz41qADOfJv','msg_2c5278b35001Olc63dyKlZW6y6','ses_d3ad8759bffeaon1fPnCGT4I3u',1798604032924,1798604032925,'{"reason":"stop","snapshot":"0b0f6f4301e2dfd88c3cdc3f0356239bf5441751","type":"step-finish","tokens":{"total":1001,"input":1000,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2c5278c64001xClLYul1rPpzc3','msg_2c52789fa001w7XEs29pEwyCw8','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604033124,1798604033126,'{"reason":"tool-calls","snapshot":"0b0f6f4301e2dfd88c3cdc3f0356239bf5441751","type":"step-finish","tokens":{"total":1001,"input":1000,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
INSERT INTO "part" VALUES('prt_2c5278cf3001YtFk0llSdmeIT5','msg_2c5278c93001Ev8tu4jHl83MjX','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604033268,1798604033269,'{"snapshot":"0b0f6f4301e2dfd88c3cdc3f0356239bf5441751","type":"step-start"}');
INSERT INTO "part" VALUES('prt_2c5278cf7001ixtpc7BqQtqwl4','msg_2c5278c93001Ev8tu4jHl83MjX','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604033272,1798604033274,'{"type":"text","text":"Done.","time":{"start":1798604033271,"end":1798604033274}}');
INSERT INTO "part" VALUES('prt_2c5278d27001IZ2QlPG079sfpA','msg_2c5278c93001Ev8tu4jHl83MjX','ses_d3ad89017ffexh4TqWqq7pW3N7',1798604033319,1798604033320,'{"reason":"stop","snapshot":"0b0f6f4301e2dfd88c3cdc3f0356239bf5441751","type":"step-finish","tokens":{"total":1001,"input":1000,"output":1,"reasoning":0,"cache":{"write":0,"read":0}},"cost":0}');
CREATE TABLE `session` (
          `id` text PRIMARY KEY,
          `project_id` text NOT NULL,
          `workspace_id` text,
          `parent_id` text,
          `slug` text NOT NULL,
          `directory` text NOT NULL,
          `path` text,
          `title` text NOT NULL,
          `version` text NOT NULL,
          `share_url` text,
          `summary_additions` integer,
          `summary_deletions` integer,
          `summary_files` integer,
          `summary_diffs` text,
          `metadata` text,
          `cost` real DEFAULT 0 NOT NULL,
          `tokens_input` integer DEFAULT 0 NOT NULL,
          `tokens_output` integer DEFAULT 0 NOT NULL,
          `tokens_reasoning` integer DEFAULT 0 NOT NULL,
          `tokens_cache_read` integer DEFAULT 0 NOT NULL,
          `tokens_cache_write` integer DEFAULT 0 NOT NULL,
          `revert` text,
          `permission` text,
          `agent` text,
          `model` text,
          `time_created` integer NOT NULL,
          `time_updated` integer NOT NULL,
          `time_compacting` integer,
          `time_archived` integer,
          CONSTRAINT `fk_session_project_id_project_id_fk` FOREIGN KEY (`project_id`) REFERENCES `project`(`id`) ON DELETE CASCADE
        );
INSERT INTO "session" VALUES('ses_d3ad89017ffexh4TqWqq7pW3N7','27a3d7940ed796243e634aed6a96bf435be4d877',NULL,NULL,'misty-moon','/project','','<summary>Rounding was fixed in src/billing/invoice.py, and its tests pass.</summary>','1.19.5',NULL,0,0,0,NULL,NULL,0.0,4000,4,0,0,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"}]','build','{"id":"model","providerID":"scripted","variant":"default"}',1798604025832,1798604033360,NULL,NULL);
INSERT INTO "session" VALUES('ses_d3ad8759bffeaon1fPnCGT4I3u','27a3d7940ed796243e634aed6a96bf435be4d877',NULL,'ses_d3ad89017ffexh4TqWqq7pW3N7','witty-river','/project','','Look (@general subagent)','1.19.5',NULL,0,0,0,NULL,NULL,0.0,1000,1,0,0,0,NULL,'[{"permission":"question","pattern":"*","action":"deny"},{"permission":"plan_enter","pattern":"*","action":"deny"},{"permission":"plan_exit","pattern":"*","action":"deny"},{"permission":"task","pattern":"*","action":"deny"}]','general','{"id":"model","providerID":"scripted","variant":"default"}',1798604032612,1798604032992,NULL,NULL);
