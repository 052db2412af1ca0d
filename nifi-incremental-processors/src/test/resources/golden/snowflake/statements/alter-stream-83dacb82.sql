ALTER STREAM "DB"."WORK"."TGT__STREAM" SET COMMENT = '{"backlog":"NONE","digest":"b718adec73e03ce3ac720dd11a06a308/d6712656ac6a31d480d4550247051da5","clustered":true,"suspended":[]}';
